// Which calls of the preloaded BLAS go to the device.
#pragma once

#include <array>

#include "blas/arguments.hpp"
#include "compat/blas/next_routine.hpp"

namespace xs::compat::blas {

// Extents and operands are in the order of blas::Arguments.
struct FortranCall {
  struct Letters {
    char side = 'L', triangle = 'U', trans_a = 'N', diagonal = 'N', trans_b = 'N';
  };

  xs::blas::Routine routine;
  ElementType type;
  Letters letters;
  std::array<xs::blas::Index, 3> extents;
  const void *alpha, *beta;
  std::array<const void*, 3> operands;
  std::array<xs::blas::Index, 3> steps;
};

// False if the call is left to the next BLAS, with nothing changed.
bool offload(const FortranCall& call, NextRoutine& next) noexcept;

}  // namespace xs::compat::blas

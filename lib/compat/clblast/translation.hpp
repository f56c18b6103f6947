#pragma once

#include <array>

#include "blas/arguments.hpp"
#include "clblast.h"

namespace xs::compat::clblast {

struct Operand {
  cl_mem buffer = nullptr;
  std::size_t offset = 0, stride = 0;
};

// Any of the routines. Extents and operands are in the order of blas::Arguments.
struct Request {
  blas::Routine routine;
  ElementType type;
  blas::CblasFlags flags;
  std::array<std::size_t, 3> extents;
  const void *alpha, *beta;
  std::array<Operand, 3> operands;
};

::clblast::StatusCode run(const Request& request, cl_command_queue* queue, cl_event* event) noexcept;
::clblast::StatusCode clear_cache() noexcept;

}  // namespace xs::compat::clblast

// The host's copy of kernels/ozaki/layout.cl, which has the pictures. The first-use checks fail if the two differ.
#pragma once

#include <cstddef>

#include "blas/matrix.hpp"

namespace xs::ozaki {

using blas::Index;

inline constexpr Index kTileRows = 128, kTileColumns = 256;
// The depth is padded to whole units of this many terms. With int8 digits, a unit is one step.
inline constexpr Index kUnit = 128;
inline constexpr std::size_t kStepBytes = 128, kPieceBytes = 16;

// Where a vector's byte lies among the digits of a tile of `vectors`. `byte` counts through all planes.
constexpr std::size_t place_of_byte(std::size_t vectors, std::size_t vector, std::size_t byte) {
  constexpr std::size_t kBlock = 8;  // vectors
  const std::size_t step = byte / kStepBytes, piece = byte % kStepBytes / kPieceBytes;
  return (step * vectors + vector / kBlock * kBlock) * kStepBytes + (piece * kBlock + vector % kBlock) * kPieceBytes +
         byte % kPieceBytes;
}

struct Entry {
  std::size_t row, column;
};

// The entry of a tile whose sum has this index in a plane.
constexpr Entry entry_of_sum(std::size_t index) {
  constexpr std::size_t kQuadsTo16Rows = 32, kQuadsTo8Columns = 256;
  const std::size_t quad = index / 4, lane = quad % kQuadsTo16Rows;
  return {.row = quad % kQuadsTo8Columns / kQuadsTo16Rows * 16 + lane / 4 + index % 4 / 2 * 8,
          .column = quad / kQuadsTo8Columns * 8 + lane % 4 * 2 + index % 2};
}

// Of one row of A or column of B.
struct Summary {
  int exponent;
  float norm1, norm2, spread;
};

}  // namespace xs::ozaki

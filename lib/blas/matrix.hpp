// The one view under all dense routines. Layouts, transposes and increments are only strides here.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "runtime/element_type.hpp"
#include "runtime/memory/buffer_pool.hpp"
#include "support/integers.hpp"

namespace xs::blas {

using Index = std::int64_t;
// Holds a scalar of any element type exactly.
using Scalar = std::complex<double>;

// A place in the host's memory, as BufferView is one in the device's.
struct HostView {
  std::byte* pointer = nullptr;

  [[nodiscard]] HostView advanced(std::size_t bytes) const { return {pointer + static_cast<std::ptrdiff_t>(bytes)}; }
};

// Element (i, j) is data[i * row_stride + j * column_stride], conjugated if so marked. A matrix has a stride of 1. A
// vector is one column, whose stride may be anything.
template <class Place>
struct MatrixIn {
  Place data{};
  ElementType type = ElementType::real8;
  Index rows = 0, columns = 0;
  Index row_stride = 1, column_stride = 0;
  bool is_conjugated = false;

  static MatrixIn column_major(const Place& data, ElementType type, Index rows, Index columns, Index leading) {
    return {data, type, rows, columns, 1, leading};
  }

  [[nodiscard]] bool is_empty() const { return rows == 0 || columns == 0; }
  [[nodiscard]] std::size_t packed_bytes() const { return static_cast<std::size_t>(rows * columns) * size_of(type); }

  [[nodiscard]] MatrixIn transposed() const {
    return {data, type, columns, rows, column_stride, row_stride, is_conjugated};
  }
  [[nodiscard]] MatrixIn conjugated() const {
    return {data, type, rows, columns, row_stride, column_stride, is_complex(type) && !is_conjugated};
  }
  [[nodiscard]] MatrixIn adjoint() const { return transposed().conjugated(); }
  [[nodiscard]] MatrixIn block(Index row, Index column, Index height, Index width) const {
    const auto skipped = static_cast<std::size_t>(row * row_stride + column * column_stride) * size_of(type);
    return {data.advanced(skipped), type, height, width, row_stride, column_stride, is_conjugated};
  }
  [[nodiscard]] MatrixIn row_block(Index row, Index height) const { return block(row, 0, height, columns); }
  [[nodiscard]] MatrixIn column_block(Index column, Index width) const { return block(0, column, rows, width); }
};

using Matrix = MatrixIn<BufferView>;
using HostMatrix = MatrixIn<HostView>;

// The elements (i, j) with lowest <= i - j <= highest.
struct Band {
  static constexpr int kOpen = std::numeric_limits<int>::max();
  int lowest = -kOpen, highest = kOpen;

  [[nodiscard]] Band transposed() const { return {-highest, -lowest}; }
  // Of a triangle.
  [[nodiscard]] Band without_diagonal() const { return lowest == 0 ? Band{1, highest} : Band{lowest, -1}; }
  bool operator==(const Band&) const = default;
};

inline constexpr Band kWhole{};
inline constexpr Band kLower{0, Band::kOpen};
inline constexpr Band kUpper{-Band::kOpen, 0};

}  // namespace xs::blas

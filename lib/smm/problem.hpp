#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/device/device_info.hpp"
#include "runtime/element_type.hpp"
#include "runtime/memory/buffer_pool.hpp"
#include "support/integers.hpp"

namespace xs::smm {

// Keeps every index inside a block within 32 bits.
inline constexpr int kLargestExtent = 32768;
// A mixed stack is small if none of its C-blocks has a longer side than this.
inline constexpr int kSmallExtent = 32;

struct Shape {
  int m = 0, n = 0, k = 0;
  auto operator<=>(const Shape&) const = default;
};

// The kernels of both mixed kinds can compute any product. They differ in the tiles that they are tuned to.
enum class StackKind { uniform, mixed_small, mixed_large };

constexpr StackKind size_class(int m, int n) {
  return m <= kSmallExtent && n <= kSmallExtent ? StackKind::mixed_small : StackKind::mixed_large;
}

// DBCSR's rule: it transposes a B-block where neither extent is above a limit.
constexpr bool is_b_transposed(int n, int k, int limit) { return n <= limit && k <= limit; }

// What one compiled kernel can do. Only a uniform problem has a shape and a layout of B.
struct Problem {
  ElementType type = ElementType::real8;
  StackKind kind = StackKind::uniform;
  Shape shape{};
  bool b_transposed = true;
  auto operator<=>(const Problem&) const = default;

  [[nodiscard]] bool is_uniform() const { return kind == StackKind::uniform; }
  // With large blocks, constant extents gain little. Their kernel takes them as arguments, so that it can be checked
  // on a small shape.
  [[nodiscard]] bool has_large_blocks() const {
    return std::max({long{shape.m} * shape.k, long{shape.k} * shape.n, long{shape.m} * shape.n}) > 512L * 512;
  }
};

// The kernel that every stack can run on at once.
constexpr Problem general_problem(ElementType type) { return {type, StackKind::mixed_small}; }

// What a stack adds to the demand for its own kernel. An entry costs as much as 16 by 16 by 16, however small it is.
constexpr double work_for(const Shape& shape, int size) {
  return size * std::max(4096.0, 1.0 * shape.m * shape.n * shape.k);
}

struct Operands {
  BufferView a, b, c;
};

// "23x23x23"
std::string describe(const Shape& shape);
// "23x23x23", "100x100x100/plain-b" or "mixed-small"
std::string describe(const Problem& problem);

// The reverse of describe().
std::optional<Problem> parse_problem(ElementType type, std::string_view text);

// The size of each part when `total` is cut into the fewest equal parts of at most `most`.
constexpr int even_part(int total, int most) { return ceil_div(total, ceil_div(total, most)); }

}  // namespace xs::smm

#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "libxstream_smm.h"

namespace xs {

enum class ElementType {
  real4 = LIBXSTREAM_REAL4,
  real8 = LIBXSTREAM_REAL8,
  complex4 = LIBXSTREAM_COMPLEX4,
  complex8 = LIBXSTREAM_COMPLEX8,
};

inline constexpr std::array kElementTypes = {ElementType::real4, ElementType::real8, ElementType::complex4,
                                             ElementType::complex8};

constexpr bool is_double(ElementType type) { return type == ElementType::real8 || type == ElementType::complex8; }
constexpr bool is_complex(ElementType type) { return type == ElementType::complex4 || type == ElementType::complex8; }
// Reals per element.
constexpr int parts_of(ElementType type) { return is_complex(type) ? 2 : 1; }
constexpr int real_bytes(ElementType type) { return is_double(type) ? 8 : 4; }
constexpr std::size_t size_of(ElementType type) {
  return static_cast<std::size_t>(real_bytes(type)) * (is_complex(type) ? 2 : 1);
}
constexpr double flops_per_multiply_add(ElementType type) { return is_complex(type) ? 8 : 2; }

// BLAS's letter: s, d, c or z.
constexpr std::string_view name_of(ElementType type) {
  if (!is_complex(type)) return is_double(type) ? "d" : "s";
  return is_double(type) ? "z" : "c";
}

constexpr std::optional<ElementType> parse_type(std::string_view letter) {
  for (const ElementType type : kElementTypes) {
    if (name_of(type) == letter) return type;
  }
  return std::nullopt;
}

}  // namespace xs

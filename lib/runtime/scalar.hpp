#pragma once

#include <array>
#include <complex>
#include <cstring>

#include "runtime/element_type.hpp"
#include "runtime/error.hpp"

namespace xs {

// A host value of the type, such as alpha. With `is_real`, it is only a real part.
inline std::complex<double> read_scalar(ElementType type, const void* value, const char* name, bool is_real = false) {
  if (value == nullptr) fail(Status::argument, "{} is null", name);
  const auto read = [&]<class Real>(std::array<Real, 2> parts) {
    std::memcpy(parts.data(), value, sizeof(Real) * (is_complex(type) && !is_real ? 2 : 1));
    return std::complex<double>(parts[0], parts[1]);
  };
  return is_double(type) ? read(std::array<double, 2>{}) : read(std::array<float, 2>{});
}

}  // namespace xs

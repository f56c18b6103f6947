// The C++20 interface over libxstream_eigen.h. T is float or double; a, b and w are device pointers.
#ifndef LIBXSTREAM_EIGEN_HPP
#define LIBXSTREAM_EIGEN_HPP

#include <concepts>
#include <cstdint>

#include "libxstream.hpp"
#include "libxstream_eigen.h"

namespace libxstream {

template <std::floating_point T>
void syevd(std::int64_t n, T* a, std::int64_t lda, T* w, const Stream& stream) {
  check(libxstream_syevd(smm::type_of<T>(), n, a, lda, w, stream.get()));
}

template <std::floating_point T>
void sygvd(std::int64_t n, T* a, std::int64_t lda, T* b, std::int64_t ldb, T* w, const Stream& stream) {
  check(libxstream_sygvd(smm::type_of<T>(), n, a, lda, b, ldb, w, stream.get()));
}

}  // namespace libxstream

#endif

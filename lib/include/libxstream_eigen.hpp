// The C++20 interface over libxstream_eigen.h. T is float, double or std::complex of them; a, b and w are device
// pointers.
#ifndef LIBXSTREAM_EIGEN_HPP
#define LIBXSTREAM_EIGEN_HPP

#include <complex>
#include <concepts>
#include <cstdint>

#include "libxstream.hpp"
#include "libxstream_eigen.h"

namespace libxstream {

template <class T>
using RealOf = decltype(std::real(T()));

template <class T>
void heevd(libxstream_job_t job, libxstream_triangle_t triangle, std::int64_t n, T* a, std::int64_t lda, RealOf<T>* w,
           const Stream& stream) {
  check(libxstream_heevd(smm::type_of<T>(), job, triangle, n, a, lda, w, stream.get()));
}

template <class T>
void hegvd(libxstream_job_t job, libxstream_triangle_t triangle, std::int64_t n, T* a, std::int64_t lda, T* b,
           std::int64_t ldb, RealOf<T>* w, const Stream& stream) {
  check(libxstream_hegvd(smm::type_of<T>(), job, triangle, n, a, lda, b, ldb, w, stream.get()));
}

template <std::floating_point T>
void syevd(std::int64_t n, T* a, std::int64_t lda, T* w, const Stream& stream) {
  check(libxstream_syevd(smm::type_of<T>(), n, a, lda, w, stream.get()));
}

template <std::floating_point T>
void sygvd(std::int64_t n, T* a, std::int64_t lda, T* b, std::int64_t ldb, T* w, const Stream& stream) {
  check(libxstream_sygvd(smm::type_of<T>(), n, a, lda, b, ldb, w, stream.get()));
}

// These three throw for a bad pivot too, after they have set `info`.
template <class T>
void potrf(libxstream_triangle_t triangle, std::int64_t n, T* a, std::int64_t lda, const Stream& stream,
           std::int64_t* info = nullptr) {
  check(libxstream_potrf(smm::type_of<T>(), triangle, n, a, lda, info, stream.get()));
}

template <class T>
void potri(libxstream_triangle_t triangle, std::int64_t n, T* a, std::int64_t lda, const Stream& stream,
           std::int64_t* info = nullptr) {
  check(libxstream_potri(smm::type_of<T>(), triangle, n, a, lda, info, stream.get()));
}

template <class T>
void trtri(libxstream_triangle_t triangle, libxstream_diagonal_t diagonal, std::int64_t n, T* a, std::int64_t lda,
           const Stream& stream, std::int64_t* info = nullptr) {
  check(libxstream_trtri(smm::type_of<T>(), triangle, diagonal, n, a, lda, info, stream.get()));
}

}  // namespace libxstream

#endif

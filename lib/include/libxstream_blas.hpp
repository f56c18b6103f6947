// libxstream_blas.h with typed pointers, scalars by value, and exceptions.
#ifndef LIBXSTREAM_BLAS_HPP
#define LIBXSTREAM_BLAS_HPP

#include <cstdint>

#include "libxstream.hpp"
#include "libxstream_blas.h"

namespace libxstream::blas {

using Layout = libxstream_layout_t;
using Transpose = libxstream_transpose_t;
using Triangle = libxstream_triangle_t;
using Diagonal = libxstream_diagonal_t;
using Side = libxstream_side_t;

// The arrays decide the type, so that any number serves as a scalar.
template <class T>
using Scalar = std::type_identity_t<T>;
template <class T>
using RealScalar = typename T::value_type;

template <class T>
void axpy(std::int64_t n, Scalar<T> alpha, const T* x, std::int64_t incx, T* y, std::int64_t incy,
          const Stream& stream) {
  check(libxstream_blas_axpy(smm::type_of<T>(), n, &alpha, x, incx, y, incy, stream.get()));
}

template <class T>
void gemv(Layout layout, Transpose trans, std::int64_t m, std::int64_t n, Scalar<T> alpha, const T* a, std::int64_t lda,
          const T* x, std::int64_t incx, Scalar<T> beta, T* y, std::int64_t incy, const Stream& stream) {
  check(libxstream_blas_gemv(smm::type_of<T>(), layout, trans, m, n, &alpha, a, lda, x, incx, &beta, y, incy,
                             stream.get()));
}

template <class T>
void gemm(Layout layout, Transpose trans_a, Transpose trans_b, std::int64_t m, std::int64_t n, std::int64_t k,
          Scalar<T> alpha, const T* a, std::int64_t lda, const T* b, std::int64_t ldb, Scalar<T> beta, T* c,
          std::int64_t ldc, const Stream& stream) {
  check(libxstream_blas_gemm(smm::type_of<T>(), layout, trans_a, trans_b, m, n, k, &alpha, a, lda, b, ldb, &beta, c,
                             ldc, stream.get()));
}

template <class T>
void symm(Layout layout, Side side, Triangle triangle, std::int64_t m, std::int64_t n, Scalar<T> alpha, const T* a,
          std::int64_t lda, const T* b, std::int64_t ldb, Scalar<T> beta, T* c, std::int64_t ldc,
          const Stream& stream) {
  check(libxstream_blas_symm(smm::type_of<T>(), layout, side, triangle, m, n, &alpha, a, lda, b, ldb, &beta, c, ldc,
                             stream.get()));
}

template <class T>
void hemm(Layout layout, Side side, Triangle triangle, std::int64_t m, std::int64_t n, Scalar<T> alpha, const T* a,
          std::int64_t lda, const T* b, std::int64_t ldb, Scalar<T> beta, T* c, std::int64_t ldc,
          const Stream& stream) {
  check(libxstream_blas_hemm(smm::type_of<T>(), layout, side, triangle, m, n, &alpha, a, lda, b, ldb, &beta, c, ldc,
                             stream.get()));
}

template <class T>
void syrk(Layout layout, Triangle triangle, Transpose trans, std::int64_t n, std::int64_t k, Scalar<T> alpha,
          const T* a, std::int64_t lda, Scalar<T> beta, T* c, std::int64_t ldc, const Stream& stream) {
  check(libxstream_blas_syrk(smm::type_of<T>(), layout, triangle, trans, n, k, &alpha, a, lda, &beta, c, ldc,
                             stream.get()));
}

template <class T>
void herk(Layout layout, Triangle triangle, Transpose trans, std::int64_t n, std::int64_t k, RealScalar<T> alpha,
          const T* a, std::int64_t lda, RealScalar<T> beta, T* c, std::int64_t ldc, const Stream& stream) {
  check(libxstream_blas_herk(smm::type_of<T>(), layout, triangle, trans, n, k, &alpha, a, lda, &beta, c, ldc,
                             stream.get()));
}

template <class T>
void syr2k(Layout layout, Triangle triangle, Transpose trans, std::int64_t n, std::int64_t k, Scalar<T> alpha,
           const T* a, std::int64_t lda, const T* b, std::int64_t ldb, Scalar<T> beta, T* c, std::int64_t ldc,
           const Stream& stream) {
  check(libxstream_blas_syr2k(smm::type_of<T>(), layout, triangle, trans, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc,
                              stream.get()));
}

template <class T>
void her2k(Layout layout, Triangle triangle, Transpose trans, std::int64_t n, std::int64_t k, Scalar<T> alpha,
           const T* a, std::int64_t lda, const T* b, std::int64_t ldb, RealScalar<T> beta, T* c, std::int64_t ldc,
           const Stream& stream) {
  check(libxstream_blas_her2k(smm::type_of<T>(), layout, triangle, trans, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc,
                              stream.get()));
}

template <class T>
void trmm(Layout layout, Side side, Triangle triangle, Transpose trans, Diagonal diagonal, std::int64_t m,
          std::int64_t n, Scalar<T> alpha, const T* a, std::int64_t lda, T* b, std::int64_t ldb, const Stream& stream) {
  check(libxstream_blas_trmm(smm::type_of<T>(), layout, side, triangle, trans, diagonal, m, n, &alpha, a, lda, b, ldb,
                             stream.get()));
}

template <class T>
void trsm(Layout layout, Side side, Triangle triangle, Transpose trans, Diagonal diagonal, std::int64_t m,
          std::int64_t n, Scalar<T> alpha, const T* a, std::int64_t lda, T* b, std::int64_t ldb, const Stream& stream) {
  check(libxstream_blas_trsm(smm::type_of<T>(), layout, side, triangle, trans, diagonal, m, n, &alpha, a, lda, b, ldb,
                             stream.get()));
}

}  // namespace libxstream::blas

#endif

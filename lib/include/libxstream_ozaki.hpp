// The C++20 interface to libxstream_ozaki.h.
#ifndef LIBXSTREAM_OZAKI_HPP
#define LIBXSTREAM_OZAKI_HPP

#include <cstdint>

#include "libxstream_blas.hpp"
#include "libxstream_ozaki.h"

namespace libxstream::ozaki {

using Options = libxstream_gemm_options_t;
using Report = libxstream_gemm_report_t;

// As blas::gemm, in double or std::complex<double>.
template <class T>
Report gemm(blas::Layout layout, blas::Transpose trans_a, blas::Transpose trans_b, std::int64_t m, std::int64_t n,
            std::int64_t k, blas::Scalar<T> alpha, const T* a, std::int64_t lda, const T* b, std::int64_t ldb,
            blas::Scalar<T> beta, T* c, std::int64_t ldc, const Options& options, const Stream& stream) {
  Report report{};
  check(libxstream_ozaki_gemm(smm::type_of<T>(), layout, trans_a, trans_b, m, n, k, &alpha, a, lda, b, ldb, &beta, c,
                              ldc, &options, &report, stream.get()));
  return report;
}

template <class T>
std::size_t workspace(blas::Layout layout, std::int64_t m, std::int64_t n, std::int64_t k, const Options& options) {
  std::size_t bytes = 0;
  check(libxstream_ozaki_workspace(smm::type_of<T>(), layout, m, n, k, &options, &bytes));
  return bytes;
}

inline Report last_report() {
  Report report{};
  check(libxstream_ozaki_last_report(&report));
  return report;
}

}  // namespace libxstream::ozaki

#endif

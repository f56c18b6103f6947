/* One checked dgemm. */
#ifndef XS_TESTS_PRELOAD_PRODUCT_H
#define XS_TESTS_PRELOAD_PRODUCT_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef BITS
#define BITS 32
#endif

typedef void Gemm(const char* trans_a, const char* trans_b, const void* m, const void* n, const void* k,
                  const double* alpha, const double* a, const void* lda, const double* b, const void* ldb,
                  const double* beta, double* c, const void* ldc, size_t trans_a_length, size_t trans_b_length);
Gemm dgemm_;
/* Weak, so that a module without a BLAS loads beside the preloaded library, which has no dcopy_. */
__attribute__((weak)) void dcopy_(const void* n, const double* x, const void* x_stride, double* y,
                                  const void* y_stride);
void dpotrf_(const char* triangle, const void* n, double* a, const void* lda, int32_t* info, size_t triangle_length);
void dsyev_(const char* job, const char* triangle, const void* n, double* a, const void* lda, double* w, double* work,
            const void* lwork, int32_t* info, size_t job_length, size_t triangle_length);

/* Returns whether C is right. It has no floating-point arithmetic, so that it can run with traps. Inlined, so that the
 * call of `gemm` is a direct one where that is a constant. */
static inline __attribute__((always_inline)) int is_product_right(Gemm* gemm, int bits) {
  enum { kM = 5, kN = 7 };
  /* Behind a 32-bit integer lies something else. */
  const int64_t high = bits == 32 ? -((int64_t)1 << 40) : 0, m = high + kM, n = high + kN;
  static const double one = 1, zero = 0;
  double a[kM * kN], b[kN * kN] = {0}, c[kM * kN];
  for (int i = 0; i < kM * kN; ++i) {
    const uint64_t random = 0x3FF0000000000000U | (uint64_t)rand() << 21 | (uint64_t)rand() >> 10;
    memcpy(&a[i], &random, sizeof random);
  }
  for (int j = 0; j < kN; ++j) b[(j + 1) % kN + j * kN] = 1; /* rotates the columns */
  memset(c, 0xFF, sizeof c);
  gemm("N", "N", &m, &n, &n, &one, a, &m, b, &n, &zero, c, &m, 1, 1);
  return memcmp(c, a + kM, sizeof c - sizeof(double[kM])) == 0 && memcmp(c + kM * (kN - 1), a, sizeof(double[kM])) == 0;
}

#endif

/* A BLAS with integers of BITS bits, which prints its NAME when it multiplies. */
#include <stdio.h>

#include "product.h"

#ifndef NAME
#define NAME "blas"
#endif

static int64_t value_of(const void* integer) {
  return BITS == 32 ? *(const int32_t*)integer : *(const int64_t*)integer;
}

void dcopy_(const void* n, const double* x, const void* x_stride, double* y, const void* y_stride) {
  if (value_of(n) > 1) fputs(NAME " ", stdout);
  for (int64_t i = 0; i < value_of(n); ++i) y[i * value_of(y_stride)] = x[i * value_of(x_stride)];
}

#ifdef IS_INDIRECT
static Gemm multiply_matrices;
__attribute__((used)) static Gemm* choose_gemm(void) { return multiply_matrices; }
__attribute__((ifunc("choose_gemm"))) Gemm dgemm_;
#define dgemm_ multiply_matrices /* NOLINT(readability-identifier-naming) */
#endif

/* Only for "N", "N" and beta = 0. */
void dgemm_(const char* trans_a, const char* trans_b, const void* m, const void* n, const void* k, const double* alpha,
            const double* a, const void* lda, const double* b, const void* ldb, const double* beta, double* c,
            const void* ldc, size_t trans_a_length, size_t trans_b_length) {
  (void)trans_a, (void)trans_b, (void)beta;
  fputs(trans_a_length == 1 && trans_b_length == 1 ? NAME " " : "wrong-lengths ", stdout);
  for (int64_t j = 0; j < value_of(n); ++j) {
    for (int64_t i = 0; i < value_of(m); ++i) {
      double sum = 0;
      for (int64_t p = 0; p < value_of(k); ++p) sum += a[i + p * value_of(lda)] * b[p + j * value_of(ldb)];
      c[i + j * value_of(ldc)] = *alpha * sum;
    }
  }
}

/* As LAPACK in the same library would. Without volatile, Clang would bind the call itself. */
int multiply_inside(void) {
  Gemm* volatile gemm = dgemm_;
  return is_product_right(gemm, BITS);
}

/* These only show that they were reached, and that the strings' lengths have come along. */
void dpotrf_(const char* triangle, const void* n, double* a, const void* lda, int32_t* info, size_t triangle_length) {
  (void)triangle, (void)n, (void)a, (void)lda;
  fputs(triangle_length == 1 ? NAME " " : "wrong-lengths ", stdout);
  *info = 99;
  if (BITS == 64) info[1] = 0;
}

void dsyev_(const char* job, const char* triangle, const void* n, double* a, const void* lda, double* w, double* work,
            const void* lwork, int32_t* info, size_t job_length, size_t triangle_length) {
  (void)job, (void)triangle, (void)n, (void)a, (void)lda, (void)w, (void)work, (void)lwork;
  fputs(job_length == 1 && triangle_length == 1 ? NAME " " : "wrong-lengths ", stdout);
  *info = 99;
}

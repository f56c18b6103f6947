/* A plug-in that uses a BLAS with integers of BITS bits. */
#include "product.h"

#ifndef FORWARD
#define FORWARD forward
#endif

int multiply(void) { return is_product_right(dgemm_, BITS); }

/* A tail call, so dgemm_ returns to this function's caller. */
void FORWARD(const char* trans_a, const char* trans_b, const void* m, const void* n, const void* k, const double* alpha,
             const double* a, const void* lda, const double* b, const void* ldb, const double* beta, double* c,
             const void* ldc, size_t trans_a_length, size_t trans_b_length) {
  dgemm_(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, trans_a_length, trans_b_length);
}

#ifdef OTHER
Gemm OTHER;
int multiply_in_other(void) { return is_product_right(OTHER, 64); }
#endif

/* The leading dimensions are negative if they have 64 bits, although their low halves are valid. */
int multiply_wrongly(void) {
  const int64_t order = 1, leading = 1 - ((int64_t)1 << 32);
  const double one = 1, zero = 0;
  double c = 0;
  dgemm_("N", "N", &order, &order, &order, &one, &one, &leading, &one, &leading, &zero, &c, &leading, 1, 1);
  return c == 1;
}

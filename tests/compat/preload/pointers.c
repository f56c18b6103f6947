/* A plug-in whose calls of BLAS do not show that it made them. Its integers have BITS bits. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "product.h"

Gemm* gemm_in_data = dgemm_;

Gemm* address_in_data(void) { return gemm_in_data; }
Gemm* address_in_code(void) { return dgemm_; }

Gemm* address_by_dlsym(void) {
  Gemm* volatile gemm = (Gemm*)dlsym(RTLD_DEFAULT, "dgemm_"); /* as a tail call, it would be the caller's lookup */
  return gemm;
}

int multiply_by_dlsym(void) { return is_product_right(address_by_dlsym(), BITS); }

void tail_factor(const char* triangle, const void* n, double* a, const void* lda, int32_t* info, size_t length) {
  dpotrf_(triangle, n, a, lda, info, length);
}

/* Another module's function, which ends in a tail call of a 32-bit BLAS. */
int multiply_in_a(void) {
  void* module = dlopen("libmock_a.so", RTLD_NOW | RTLD_NOLOAD);
  return module != NULL && is_product_right((Gemm*)dlsym(module, "forward"), 32);
}

/* Between libaccel.so and its backend. Each function returns 0, or 1 after it has printed the cause. `routine` is the
 * public name, for that message. */
#ifndef LIBACCEL_BACKEND_H
#define LIBACCEL_BACKEND_H

#include <stddef.h>

#include "libaccel_cuda.h"

typedef struct {
  size_t real_size;
  char trans_a, trans_b;
  int64_t m, n, k;
  double alpha;
  const void* a;
  int64_t lda;
  const void* b;
  int64_t ldb;
  double beta;
  void* c;
  int64_t ldc;
} accel_product;

typedef struct {
  size_t real_size;
  int has_b;
  int64_t n;
  void* a;
  int64_t lda;
  void* b;
  int64_t ldb;
  void* w;
} accel_eigenproblem;

typedef struct {
  int (*open)(const char* routine, cuda_context_t* context);
  int (*close)(const char* routine, cuda_context_t context);
  int (*multiply)(const char* routine, cuda_context_t context, const accel_product* product);
  int (*solve)(const char* routine, cuda_context_t context, const accel_eigenproblem* problem);
} accel_backend;

/* The name of the backend's accel_backend. Its number changes with anything above. */
#define ACCEL_BACKEND_SYMBOL "accel_backend_1"

#endif

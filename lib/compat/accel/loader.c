/* libaccel.so. It is C, so that it needs no C++ runtime. */
#include "compat/loading/loader.h"

#include <stdatomic.h>

#include "backend.h"
#include "libaccel.h"

static const accel_backend* _Atomic loaded;

int load_cuda(void) {
  if (atomic_load(&loaded) != NULL) return 0;
  LoadedBackend result;
  load_backend("libaccel_xstream.so", ACCEL_BACKEND_SYMBOL, __builtin_return_address(0), &result);
  const accel_backend* backend = result.symbol;
  if (backend == NULL) {
    print_line("libaccel: the backend cannot be loaded: ", result.failure, NULL);
    return 1;
  }
  atomic_store(&loaded, backend);
  return 0;
}

static const accel_backend* backend_for(const char* routine) {
  const accel_backend* backend = atomic_load(&loaded);
  if (backend == NULL) print_line("libaccel: ", routine, " needs a successful load_cuda() first", NULL);
  return backend;
}

static void set(int* err, int status) {
  if (err != NULL) *err = status;
}

cuda_context_t cuda_init(int* err) {
  const accel_backend* backend = backend_for(__func__);
  cuda_context_t context = NULL;
  set(err, backend != NULL ? backend->open(__func__, &context) : 1);
  return context;
}

void cuda_finalize(cuda_context_t ctx, int* err) {
  const accel_backend* backend = backend_for(__func__);
  set(err, backend != NULL ? backend->close(__func__, ctx) : 1);
}

static void multiply(const char* routine, cuda_context_t context, accel_product product, int* err) {
  const accel_backend* backend = backend_for(routine);
  set(err, backend != NULL ? backend->multiply(routine, context, &product) : 1);
}

static void solve(const char* routine, cuda_context_t context, accel_eigenproblem problem, int* err) {
  const accel_backend* backend = backend_for(routine);
  set(err, backend != NULL ? backend->solve(routine, context, &problem) : 1);
}

void cuda_dgemm(cuda_context_t ctx, char trans_a, char trans_b, int64_t m, int64_t n, int64_t k, double alpha,
                const double* A, int64_t lda, const double* B, int64_t ldb, double beta, double* C, int64_t ldc,
                int* err) {
  multiply(__func__, ctx, (accel_product){sizeof *C, trans_a, trans_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc},
           err);
}

void cuda_sgemm(cuda_context_t ctx, char trans_a, char trans_b, int64_t m, int64_t n, int64_t k, float alpha,
                const float* A, int64_t lda, const float* B, int64_t ldb, float beta, float* C, int64_t ldc, int* err) {
  multiply(__func__, ctx, (accel_product){sizeof *C, trans_a, trans_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc},
           err);
}

void cuda_dsyevd(cuda_context_t ctx, int64_t n, double* A, int64_t lda, double* W, int* err) {
  solve(__func__, ctx, (accel_eigenproblem){sizeof *A, 0, n, A, lda, NULL, 0, W}, err);
}

void cuda_ssyevd(cuda_context_t ctx, int64_t n, float* A, int64_t lda, float* W, int* err) {
  solve(__func__, ctx, (accel_eigenproblem){sizeof *A, 0, n, A, lda, NULL, 0, W}, err);
}

void cuda_dsygvd(cuda_context_t ctx, int64_t n, double* A, int64_t lda, double* B, int64_t ldb, double* W, int* err) {
  solve(__func__, ctx, (accel_eigenproblem){sizeof *A, 1, n, A, lda, B, ldb, W}, err);
}

void cuda_ssygvd(cuda_context_t ctx, int64_t n, float* A, int64_t lda, float* B, int64_t ldb, float* W, int* err) {
  solve(__func__, ctx, (accel_eigenproblem){sizeof *A, 1, n, A, lda, B, ldb, W}, err);
}

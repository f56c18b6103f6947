/* A plug-in that uses a BLAS with integers of BITS bits. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "product.h"

#ifndef FORWARD
#define FORWARD forward
#endif

/* Like the head of an empty list, this looks like a __dso_handle. As a constant, it lies before the real one. */
__attribute__((used)) static const void* const self = &self;

__attribute__((noinline)) int multiply(void) { return is_product_right(dgemm_, BITS); }

int multiply_often(void) {
  for (int call = 0; call < 1500; ++call) {
    if (!multiply()) return 0;
  }
  return 1;
}

static void* run_often(void* is_right) {
  *(int*)is_right = multiply_often();
  return NULL;
}

/* Both run under the loader's lock. A site that must be looked up needs that lock, so this thread calls first. */
__attribute__((constructor)) static void start(void) {
  int is_right = 0;
  pthread_t worker;
  if (getenv("BUSY_CONSTRUCTOR") == NULL) return;
  if (getenv("WORKER_CALLS_FIRST") == NULL && !multiply()) abort();
  if (pthread_create(&worker, NULL, run_often, &is_right) != 0) abort();
  if (pthread_join(worker, NULL) != 0 || !is_right) abort();
}

__attribute__((destructor)) static void end(void) {
  if (getenv("BUSY_DESTRUCTOR") != NULL && !multiply_often()) abort();
}

/* This one runs after the module's __cxa_finalize, and leaves other threads time to act. */
__attribute__((destructor(101))) static void end_late(void) {
  if (getenv("BUSY_LAST_DESTRUCTOR") != NULL && (!multiply_often() || usleep(100000) != 0)) abort();
}

int protect_own_data(void) {
  static struct {
    char before[1 << 16];
    const void* pointer;
    char after[1 << 16];
  } data = {.pointer = &self};
  const uintptr_t page = (uintptr_t)getpagesize();
  return mprotect((char*)&data.pointer - (uintptr_t)&data.pointer % page, page, PROT_NONE) == 0;
}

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

int multiply_order_130(void) {
  static double zeros[130 * 130], c[130 * 130] = {1};
  const int64_t n = 130;
  const double one = 1, zero = 0;
  dgemm_("N", "N", &n, &n, &n, &one, zeros, &n, zeros, &n, &zero, c, &n, 1, 1);
  return c[0] == 0;
}

/* From a row of a matrix to `to` elements behind its start. */
static int has_copied_row(int64_t n, int64_t step, int64_t to) {
  static double* matrix; /* not part of the module, which must be small to fit into the place of another */
  if (matrix == NULL) matrix = calloc((size_t)1025 * 1024, sizeof *matrix);
  if (matrix == NULL) return 0;
  const int64_t one = 1;
  for (int64_t i = 0; i < n; ++i) matrix[to + i] = -1;
  for (int64_t i = 0; i < n; ++i) matrix[i * step] = 7;
  dcopy_(&n, matrix, &step, matrix + to, &one);
  return matrix[to] == 7 && matrix[to + n - 1] == 7;
}

int ask_for_large_workspace(void) {
  const int64_t n = 1024, query = -1;
  int64_t info = 0;
  dsyev_("V", "L", &n, NULL, &n, NULL, NULL, &query, (int32_t*)&info, 1, 1);
  return info == 99;
}

int copy_long_row(void) { return has_copied_row(1024, 1024, 1 << 20); }
int copy_all_rows(void) {
  for (int row = 0; row < 1024; ++row) {
    if (!copy_long_row()) return 0;
  }
  return 1;
}
int copy_short_row(void) { return has_copied_row(1023, 1024, 1 << 20); }
int copy_column(void) { return has_copied_row(1024, 1, 1 << 20); }
int copy_row_into_its_matrix(void) { return has_copied_row(1024, 1024, 1); }

/* Whether the device has solved the problem, or else the mock has been given the matrix as it was. */
static int has_eigenvalues(double corner, int64_t lwork, int64_t lda) {
  const int64_t n = 2;
  double a[] = {5, 3, -1, corner}, given[4], w[2] = {0}, work[5];
  int64_t info = 0;
  memcpy(given, a, sizeof a);
  dsyev_("N", "L", &n, a, &lda, w, work, &lwork, (int32_t*)&info, 1, 1);
  if (info == 99) return memcmp(given, a, sizeof a) == 0; /* NOLINT(bugprone-suspicious-memory-comparison): with NaN */
  return info == 0 && w[0] > 1.999999 && w[0] < 2.000001 && w[1] > 7.999999 && w[1] < 8.000001;
}

int solve(void) { return has_eigenvalues(5, 5, 2); }
int solve_with_nan(void) { return has_eigenvalues(__builtin_nan(""), 5, 2); }
int solve_with_short_workspace(void) { return has_eigenvalues(5, 4, 2); }
int solve_with_short_columns(void) { return has_eigenvalues(5, 5, 1); }
int ask_for_workspace(void) { return has_eigenvalues(5, -1, 2); }

int factor_indefinite(void) {
  const int64_t n = 2;
  double a[] = {4, 2, -1, -3};
  int32_t info[2] = {0};
  dpotrf_("L", &n, a, &n, info, 1);
  return info[0] == 99 && a[0] == 4 && a[1] == 2 && a[3] == -3;
}

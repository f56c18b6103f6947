/* Inverts a symmetric matrix through its eigenvectors: on the device where there is one, else with LAPACK and BLAS.
 *   cc inverse.c $(pkg-config --cflags --libs libaccel) -llapack -lblas */
#include <libaccel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 200 };

void dsyevd_(const char* job, const char* uplo, const int* n, double* a, const int* lda, double* w, double* work,
             const int* lwork, int* iwork, const int* liwork, int* info, size_t job_length, size_t uplo_length);
void dgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta, double* c,
            const int* ldc, size_t trans_a_length, size_t trans_b_length);

/* A call that fails has not changed its arrays, so the fallback takes them as they are. */
static void diagonalize(cuda_context_t ctx, double* a, double* w) {
  static double work[1 + 6 * N + 2 * N * N];
  static int iwork[3 + 5 * N];
  const int n = N, lwork = sizeof work / sizeof *work, liwork = sizeof iwork / sizeof *iwork;
  int err = 1;
  if (ctx != NULL) cuda_dsyevd(ctx, n, a, n, w, &err);
  printf("dsyevd: %s\n", err == 0 ? "device" : "host");
  if (err != 0) dsyevd_("V", "L", &n, a, &n, w, work, &lwork, iwork, &liwork, &err, 1, 1);
  if (err != 0) exit(EXIT_FAILURE);
}

/* c = a b' */
static void multiply(cuda_context_t ctx, const double* a, const double* b, double* c) {
  const int n = N;
  const double one = 1, zero = 0;
  int err = 1;
  if (ctx != NULL) cuda_dgemm(ctx, 'N', 'T', n, n, n, one, a, n, b, n, zero, c, n, &err);
  printf("dgemm: %s\n", err == 0 ? "device" : "host");
  if (err != 0) dgemm_("N", "T", &n, &n, &n, &one, a, &n, b, &n, &zero, c, &n, 1, 1);
}

int main(void) {
  static double matrix[N * N], vectors[N * N], scaled[N * N], inverse[N * N], product[N * N], w[N];
  for (int i = 0; i < N * N; ++i) matrix[i] = 1.0 / (1 + abs(i / N - i % N));
  memcpy(vectors, matrix, sizeof matrix);

  int err = load_cuda();
  cuda_context_t ctx = err == 0 ? cuda_init(&err) : NULL;
  diagonalize(ctx, vectors, w);
  for (int i = 0; i < N * N; ++i) scaled[i] = vectors[i] / w[i / N];
  multiply(ctx, scaled, vectors, inverse);
  multiply(ctx, inverse, matrix, product);
  if (ctx != NULL) cuda_finalize(ctx, &err);

  double squares = 0;
  for (int i = 0; i < N; ++i) product[i + i * N] -= 1;
  for (int i = 0; i < N * N; ++i) squares += product[i] * product[i];
  printf("squared norm of inverse * matrix - I: %.1e\n", squares);
  return squares < 1e-22 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* libaccel's routines. The names say CUDA because programs know them so; the work runs on any OpenCL device.
 *
 * Arrays are column-major host memory, and every call is complete on return. *err becomes 0, or 1 with the cause on
 * stderr. A call that fails leaves its arrays as they were, unless the device is lost while results are copied back. */
#ifndef LIBACCEL_CUDA_H
#define LIBACCEL_CUDA_H

#include <stdint.h>

#ifdef __cplusplus
#define LIBACCEL_NOEXCEPT noexcept
extern "C" {
#else
#define LIBACCEL_NOEXCEPT
#endif

/* Has its own stream. Threads that share a context take turns. */
typedef struct ctx_opaque_* cuda_context_t;

/* Needs load_cuda() and a device. Null on failure. */
cuda_context_t cuda_init(int* err) LIBACCEL_NOEXCEPT;
void cuda_finalize(cuda_context_t ctx, int* err) LIBACCEL_NOEXCEPT;

/* C = alpha op(A) op(B) + beta C, with the flags N, T or C in either case. C may be the same array as A or B. */
void cuda_dgemm(cuda_context_t ctx, char trans_a, char trans_b, int64_t m, int64_t n, int64_t k, double alpha,
                const double* A, int64_t lda, const double* B, int64_t ldb, double beta, double* C, int64_t ldc,
                int* err) LIBACCEL_NOEXCEPT;
void cuda_sgemm(cuda_context_t ctx, char trans_a, char trans_b, int64_t m, int64_t n, int64_t k, float alpha,
                const float* A, int64_t lda, const float* B, int64_t ldb, float beta, float* C, int64_t ldc,
                int* err) LIBACCEL_NOEXCEPT;

/* A x = w x, from the lower triangle of A. W gets the eigenvalues, ascending, and column j of A the orthonormal
 * eigenvector of W[j]. */
void cuda_dsyevd(cuda_context_t ctx, int64_t n, double* A, int64_t lda, double* W, int* err) LIBACCEL_NOEXCEPT;
void cuda_ssyevd(cuda_context_t ctx, int64_t n, float* A, int64_t lda, float* W, int* err) LIBACCEL_NOEXCEPT;

/* A x = w B x, from the lower triangles. The eigenvectors X satisfy X' B X = I, and the lower triangle of B becomes its
 * Cholesky factor. */
void cuda_dsygvd(cuda_context_t ctx, int64_t n, double* A, int64_t lda, double* B, int64_t ldb, double* W,
                 int* err) LIBACCEL_NOEXCEPT;
void cuda_ssygvd(cuda_context_t ctx, int64_t n, float* A, int64_t lda, float* B, int64_t ldb, float* W,
                 int* err) LIBACCEL_NOEXCEPT;

#ifdef __cplusplus
}
#endif

#endif

/* All eigenvalues and eigenvectors of a real symmetric matrix in device memory. Link with libxstream-eigen.
 *
 * `type` is LIBXSTREAM_REAL4 or LIBXSTREAM_REAL8. Matrices are column-major, and only their lower triangles are read.
 * A call follows the earlier work of its stream, and is complete on return. A NaN or an infinity, eigenvalues that
 * overflow, and a B that is not positive definite give LIBXSTREAM_ERROR_ARGUMENT, and no convergence gives
 * LIBXSTREAM_ERROR_UNSUPPORTED. Every error but LIBXSTREAM_ERROR_LOST_WORK leaves the arrays as they were. */
#ifndef LIBXSTREAM_EIGEN_H
#define LIBXSTREAM_EIGEN_H

#include <stdint.h>

#include "libxstream_smm.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A x = w x. W gets the n eigenvalues, ascending, and column j of A the orthonormal eigenvector of W[j]. */
int libxstream_syevd(libxstream_type_t type, int64_t n, void* dev_a, int64_t lda, void* dev_w,
                     libxstream_stream_t* stream);

/* A x = w B x. The eigenvectors X satisfy X' B X = I, and the lower triangle of B becomes its Cholesky factor. */
int libxstream_sygvd(libxstream_type_t type, int64_t n, void* dev_a, int64_t lda, void* dev_b, int64_t ldb, void* dev_w,
                     libxstream_stream_t* stream);

#ifdef __cplusplus
}
#endif

#endif

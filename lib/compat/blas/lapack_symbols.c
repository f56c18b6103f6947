/* The symbols of LAPACK. */
#include "compat/blas/exporting.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists */
#define SYEV(id)                                                                                                    \
  OFFLOAD_OR_PASS_ON(id, "liblapack.so.3",                                                                          \
                     (Flag job, Flag triangle, Integer n, void* a, Integer lda, void* w, void* work, Integer lwork, \
                      void* info, Length job_length, Length triangle_length),                                       \
                     (job, triangle, n, a, lda, w, work, lwork, info, job_length, triangle_length),                 \
                     .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, NULL, w}, .strides = {lda},  \
                     .lapack = &(LapackArguments){.job = job, .workspaces = {work}, .lengths = {lwork}, .info = info})

#define HEEV(id)                                                                                                    \
  OFFLOAD_OR_PASS_ON(id, "liblapack.so.3",                                                                          \
                     (Flag job, Flag triangle, Integer n, void* a, Integer lda, void* w, void* work, Integer lwork, \
                      void* rwork, void* info, Length job_length, Length triangle_length),                          \
                     (job, triangle, n, a, lda, w, work, lwork, rwork, info, job_length, triangle_length),          \
                     .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, NULL, w}, .strides = {lda},  \
                     .lapack = &(LapackArguments){.job = job, .workspaces = {work}, .lengths = {lwork}, .info = info})

#define SYEVD(id)                                                                                                 \
  OFFLOAD_OR_PASS_ON(                                                                                             \
      id, "liblapack.so.3",                                                                                       \
      (Flag job, Flag triangle, Integer n, void* a, Integer lda, void* w, void* work, Integer lwork, void* iwork, \
       Integer liwork, void* info, Length job_length, Length triangle_length),                                    \
      (job, triangle, n, a, lda, w, work, lwork, iwork, liwork, info, job_length, triangle_length),               \
      .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, NULL, w}, .strides = {lda},               \
      .lapack = &(LapackArguments){                                                                               \
          .job = job, .workspaces = {work, NULL, iwork}, .lengths = {lwork, NULL, liwork}, .info = info})

#define HEEVD(id)                                                                                                  \
  OFFLOAD_OR_PASS_ON(                                                                                              \
      id, "liblapack.so.3",                                                                                        \
      (Flag job, Flag triangle, Integer n, void* a, Integer lda, void* w, void* work, Integer lwork, void* rwork,  \
       Integer lrwork, void* iwork, Integer liwork, void* info, Length job_length, Length triangle_length),        \
      (job, triangle, n, a, lda, w, work, lwork, rwork, lrwork, iwork, liwork, info, job_length, triangle_length), \
      .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, NULL, w}, .strides = {lda},                \
      .lapack = &(LapackArguments){                                                                                \
          .job = job, .workspaces = {work, rwork, iwork}, .lengths = {lwork, lrwork, liwork}, .info = info})

#define SYEVR(id)                                                                                                    \
  OFFLOAD_OR_PASS_ON(                                                                                                \
      id, "liblapack.so.3",                                                                                          \
      (Flag job, Flag range, Flag triangle, Integer n, void* a, Integer lda, Input vl, Input vu, Integer il,         \
       Integer iu, Input tolerance, void* m, void* w, void* z, Integer ldz, void* isuppz, void* work, Integer lwork, \
       void* iwork, Integer liwork, void* info, Length job_length, Length range_length, Length triangle_length),     \
      (job, range, triangle, n, a, lda, vl, vu, il, iu, tolerance, m, w, z, ldz, isuppz, work, lwork, iwork, liwork, \
       info, job_length, range_length, triangle_length),                                                             \
      .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, z, w}, .strides = {lda, ldz},                \
      .lapack = &(LapackArguments){.job = job,                                                                       \
                                   .workspaces = {work, NULL, iwork},                                                \
                                   .lengths = {lwork, NULL, liwork},                                                 \
                                   .range = range,                                                                   \
                                   .found = m,                                                                       \
                                   .support = isuppz,                                                                \
                                   .info = info})

#define HEEVR(id)                                                                                                      \
  OFFLOAD_OR_PASS_ON(id, "liblapack.so.3",                                                                             \
                     (Flag job, Flag range, Flag triangle, Integer n, void* a, Integer lda, Input vl, Input vu,        \
                      Integer il, Integer iu, Input tolerance, void* m, void* w, void* z, Integer ldz, void* isuppz,   \
                      void* work, Integer lwork, void* rwork, Integer lrwork, void* iwork, Integer liwork, void* info, \
                      Length job_length, Length range_length, Length triangle_length),                                 \
                     (job, range, triangle, n, a, lda, vl, vu, il, iu, tolerance, m, w, z, ldz, isuppz, work, lwork,   \
                      rwork, lrwork, iwork, liwork, info, job_length, range_length, triangle_length),                  \
                     .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, z, w}, .strides = {lda, ldz},   \
                     .lapack = &(LapackArguments){.job = job,                                                          \
                                                  .workspaces = {work, rwork, iwork},                                  \
                                                  .lengths = {lwork, lrwork, liwork},                                  \
                                                  .range = range,                                                      \
                                                  .found = m,                                                          \
                                                  .support = isuppz,                                                   \
                                                  .info = info})

#define SYGVD(id)                                                                                                      \
  OFFLOAD_OR_PASS_ON(                                                                                                  \
      id, "liblapack.so.3",                                                                                            \
      (Integer itype, Flag job, Flag triangle, Integer n, void* a, Integer lda, void* b, Integer ldb, void* w,         \
       void* work, Integer lwork, void* iwork, Integer liwork, void* info, Length job_length, Length triangle_length), \
      (itype, job, triangle, n, a, lda, b, ldb, w, work, lwork, iwork, liwork, info, job_length, triangle_length),     \
      .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, b, w}, .strides = {lda, ldb},                  \
      .lapack = &(LapackArguments){.job = job,                                                                         \
                                   .workspaces = {work, NULL, iwork},                                                  \
                                   .lengths = {lwork, NULL, liwork},                                                   \
                                   .problem_type = itype,                                                              \
                                   .info = info})

#define HEGVD(id)                                                                                                    \
  OFFLOAD_OR_PASS_ON(id, "liblapack.so.3",                                                                           \
                     (Integer itype, Flag job, Flag triangle, Integer n, void* a, Integer lda, void* b, Integer ldb, \
                      void* w, void* work, Integer lwork, void* rwork, Integer lrwork, void* iwork, Integer liwork,  \
                      void* info, Length job_length, Length triangle_length),                                        \
                     (itype, job, triangle, n, a, lda, b, ldb, w, work, lwork, rwork, lrwork, iwork, liwork, info,   \
                      job_length, triangle_length),                                                                  \
                     .triangle = triangle, .extents = {NULL, n, NULL}, .operands = {a, b, w}, .strides = {lda, ldb}, \
                     .lapack = &(LapackArguments){.job = job,                                                        \
                                                  .workspaces = {work, rwork, iwork},                                \
                                                  .lengths = {lwork, lrwork, liwork},                                \
                                                  .problem_type = itype,                                             \
                                                  .info = info})

#define POTRF(id)                                                                                                    \
  OFFLOAD_OR_PASS_ON(id, "liblapack.so.3",                                                                           \
                     (Flag triangle, Integer n, void* a, Integer lda, void* info, Length triangle_length),           \
                     (triangle, n, a, lda, info, triangle_length), .triangle = triangle, .extents = {NULL, n, NULL}, \
                     .operands = {a}, .strides = {lda}, .lapack = &(LapackArguments){.info = info})

#define TRTRI(id)                                                                                                   \
  OFFLOAD_OR_PASS_ON(id, "liblapack.so.3",                                                                          \
                     (Flag triangle, Flag diagonal, Integer n, void* a, Integer lda, void* info,                    \
                      Length triangle_length, Length diagonal_length),                                              \
                     (triangle, diagonal, n, a, lda, info, triangle_length, diagonal_length), .triangle = triangle, \
                     .extents = {NULL, n, NULL}, .diagonal = diagonal, .operands = {a}, .strides = {lda},           \
                     .lapack = &(LapackArguments){.info = info})
/* NOLINTEND(bugprone-macro-parentheses) */

FORTRAN_REAL(SYEV, syev, kHeev)
FORTRAN_COMPLEX(HEEV, heev, kHeev)
FORTRAN_REAL(SYEVD, syevd, kHeevd)
FORTRAN_COMPLEX(HEEVD, heevd, kHeevd)
FORTRAN_REAL(SYEVR, syevr, kHeevr)
FORTRAN_COMPLEX(HEEVR, heevr, kHeevr)
FORTRAN_REAL(SYGVD, sygvd, kHegvd)
FORTRAN_COMPLEX(HEGVD, hegvd, kHegvd)
FORTRAN_ALL(POTRF, potrf, kPotrf)
FORTRAN_ALL(POTRF, potri, kPotri)
FORTRAN_ALL(TRTRI, trtri, kTrtri)

/* The Fortran symbols of the level-3 routines. */
#include "compat/blas/exporting.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists */
#define GEMM(id)                                                                                                \
  OFFLOAD_OR_PASS_ON(                                                                                           \
      id, "libblas.so.3",                                                                                       \
      (Flag trans_a, Flag trans_b, Integer m, Integer n, Integer k, Input alpha, Input a, Integer lda, Input b, \
       Integer ldb, Input beta, void* c, Integer ldc, Length trans_a_length, Length trans_b_length),            \
      (trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, trans_a_length, trans_b_length),         \
      .trans_a = trans_a, .trans_b = trans_b, .extents = {m, n, k}, .alpha = alpha, .beta = beta,               \
      .operands = {a, b, c}, .strides = {lda, ldb, ldc})

#define SYMM(id)                                                                                                  \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                          \
                     (Flag side, Flag triangle, Integer m, Integer n, Input alpha, Input a, Integer lda, Input b, \
                      Integer ldb, Input beta, void* c, Integer ldc, Length side_length, Length triangle_length), \
                     (side, triangle, m, n, alpha, a, lda, b, ldb, beta, c, ldc, side_length, triangle_length),   \
                     .side = side, .triangle = triangle, .extents = {m, n, NULL}, .alpha = alpha, .beta = beta,   \
                     .operands = {a, b, c}, .strides = {lda, ldb, ldc})

#define SYRK(id)                                                                                                      \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                              \
                     (Flag triangle, Flag trans, Integer n, Integer k, Input alpha, Input a, Integer lda, Input beta, \
                      void* c, Integer ldc, Length triangle_length, Length trans_length),                             \
                     (triangle, trans, n, k, alpha, a, lda, beta, c, ldc, triangle_length, trans_length),             \
                     .triangle = triangle, .trans_a = trans, .extents = {NULL, n, k}, .alpha = alpha, .beta = beta,   \
                     .operands = {a, NULL, c}, .strides = {lda, NULL, ldc})

#define SYR2K(id)                                                                                                   \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                            \
                     (Flag triangle, Flag trans, Integer n, Integer k, Input alpha, Input a, Integer lda, Input b,  \
                      Integer ldb, Input beta, void* c, Integer ldc, Length triangle_length, Length trans_length),  \
                     (triangle, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc, triangle_length, trans_length),   \
                     .triangle = triangle, .trans_a = trans, .extents = {NULL, n, k}, .alpha = alpha, .beta = beta, \
                     .operands = {a, b, c}, .strides = {lda, ldb, ldc})

#define TRMM(id)                                                                                                       \
  OFFLOAD_OR_PASS_ON(                                                                                                  \
      id, "libblas.so.3",                                                                                              \
      (Flag side, Flag triangle, Flag trans, Flag diagonal, Integer m, Integer n, Input alpha, Input a, Integer lda,   \
       void* b, Integer ldb, Length side_length, Length triangle_length, Length trans_length, Length diagonal_length), \
      (side, triangle, trans, diagonal, m, n, alpha, a, lda, b, ldb, side_length, triangle_length, trans_length,       \
       diagonal_length),                                                                                               \
      .side = side, .triangle = triangle, .trans_a = trans, .diagonal = diagonal, .extents = {m, n, NULL},             \
      .alpha = alpha, .operands = {a, NULL, b}, .strides = {lda, NULL, ldb})
/* NOLINTEND(bugprone-macro-parentheses) */

FORTRAN_ALL(GEMM, gemm, kGemm)
FORTRAN_ALL(SYMM, symm, kSymm)
FORTRAN_COMPLEX(SYMM, hemm, kHemm)
FORTRAN_ALL(SYRK, syrk, kSyrk)
FORTRAN_COMPLEX(SYRK, herk, kHerk)
FORTRAN_ALL(SYR2K, syr2k, kSyr2k)
FORTRAN_COMPLEX(SYR2K, her2k, kHer2k)
FORTRAN_ALL(TRMM, trmm, kTrmm)
FORTRAN_ALL(TRMM, trsm, kTrsm)

/* The Fortran symbols of the level-3 routines. Each macro defines one routine for one type. The lengths of the strings,
 * which Fortran passes last, go on to the next BLAS. */
#include <stddef.h>

#include "compat/blas/dispatch.h"

typedef const char* Flag;
typedef const void* Integer; /* as wide as those of the caller's BLAS */
typedef const void* Input;
typedef size_t Length;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists */
/* The last arguments initialize a FortranCall. */
#define OFFLOAD_OR_PASS_ON(function, which, arguments, ...)                           \
  static Symbol symbol = {.name = #function};                                         \
  FortranCall call = {.routine = which, .type = #function[0], __VA_ARGS__};           \
  __typeof__(function)* next = dispatch(&symbol, __builtin_return_address(0), &call); \
  if (next != NULL) next arguments

#define GEMM(name, which)                                                                                              \
  void name(Flag trans_a, Flag trans_b, Integer m, Integer n, Integer k, Input alpha, Input a, Integer lda, Input b,   \
            Integer ldb, Input beta, void* c, Integer ldc, Length trans_a_length, Length trans_b_length) {             \
    OFFLOAD_OR_PASS_ON(                                                                                                \
        name, which, (trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, trans_a_length, trans_b_length), \
        .trans_a = trans_a, .trans_b = trans_b, .extents = {m, n, k}, .alpha = alpha, .beta = beta,                    \
        .operands = {a, b, c}, .strides = {lda, ldb, ldc});                                                            \
  }

#define SYMM(name, which)                                                                                            \
  void name(Flag side, Flag triangle, Integer m, Integer n, Input alpha, Input a, Integer lda, Input b, Integer ldb, \
            Input beta, void* c, Integer ldc, Length side_length, Length triangle_length) {                          \
    OFFLOAD_OR_PASS_ON(name, which,                                                                                  \
                       (side, triangle, m, n, alpha, a, lda, b, ldb, beta, c, ldc, side_length, triangle_length),    \
                       .side = side, .triangle = triangle, .extents = {m, n, NULL}, .alpha = alpha, .beta = beta,    \
                       .operands = {a, b, c}, .strides = {lda, ldb, ldc});                                           \
  }

#define SYRK(name, which)                                                                                             \
  void name(Flag triangle, Flag trans, Integer n, Integer k, Input alpha, Input a, Integer lda, Input beta, void* c,  \
            Integer ldc, Length triangle_length, Length trans_length) {                                               \
    OFFLOAD_OR_PASS_ON(name, which,                                                                                   \
                       (triangle, trans, n, k, alpha, a, lda, beta, c, ldc, triangle_length, trans_length),           \
                       .triangle = triangle, .trans_a = trans, .extents = {NULL, n, k}, .alpha = alpha, .beta = beta, \
                       .operands = {a, NULL, c}, .strides = {lda, NULL, ldc});                                        \
  }

#define SYR2K(name, which)                                                                                            \
  void name(Flag triangle, Flag trans, Integer n, Integer k, Input alpha, Input a, Integer lda, Input b, Integer ldb, \
            Input beta, void* c, Integer ldc, Length triangle_length, Length trans_length) {                          \
    OFFLOAD_OR_PASS_ON(name, which,                                                                                   \
                       (triangle, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc, triangle_length, trans_length),   \
                       .triangle = triangle, .trans_a = trans, .extents = {NULL, n, k}, .alpha = alpha, .beta = beta, \
                       .operands = {a, b, c}, .strides = {lda, ldb, ldc});                                            \
  }

#define TRMM(name, which)                                                                                           \
  void name(Flag side, Flag triangle, Flag trans, Flag diagonal, Integer m, Integer n, Input alpha, Input a,        \
            Integer lda, void* b, Integer ldb, Length side_length, Length triangle_length, Length trans_length,     \
            Length diagonal_length) {                                                                               \
    OFFLOAD_OR_PASS_ON(name, which,                                                                                 \
                       (side, triangle, trans, diagonal, m, n, alpha, a, lda, b, ldb, side_length, triangle_length, \
                        trans_length, diagonal_length),                                                             \
                       .side = side, .triangle = triangle, .trans_a = trans, .diagonal = diagonal,                  \
                       .extents = {m, n, NULL}, .alpha = alpha, .operands = {a, NULL, b},                           \
                       .strides = {lda, NULL, ldb});                                                                \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

GEMM(sgemm_, kGemm)
GEMM(dgemm_, kGemm)
GEMM(cgemm_, kGemm)
GEMM(zgemm_, kGemm)

SYMM(ssymm_, kSymm)
SYMM(dsymm_, kSymm)
SYMM(csymm_, kSymm)
SYMM(zsymm_, kSymm)
SYMM(chemm_, kHemm)
SYMM(zhemm_, kHemm)

SYRK(ssyrk_, kSyrk)
SYRK(dsyrk_, kSyrk)
SYRK(csyrk_, kSyrk)
SYRK(zsyrk_, kSyrk)
SYRK(cherk_, kHerk)
SYRK(zherk_, kHerk)

SYR2K(ssyr2k_, kSyr2k)
SYR2K(dsyr2k_, kSyr2k)
SYR2K(csyr2k_, kSyr2k)
SYR2K(zsyr2k_, kSyr2k)
SYR2K(cher2k_, kHer2k)
SYR2K(zher2k_, kHer2k)

TRMM(strmm_, kTrmm)
TRMM(dtrmm_, kTrmm)
TRMM(ctrmm_, kTrmm)
TRMM(ztrmm_, kTrmm)
TRMM(strsm_, kTrsm)
TRMM(dtrsm_, kTrsm)
TRMM(ctrsm_, kTrsm)
TRMM(ztrsm_, kTrsm)

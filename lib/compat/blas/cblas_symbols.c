/* The level-3 routines of CBLAS. */
#include "compat/blas/exporting.h"

/* An integer by value. One of 32 bits takes a register or a place on the stack of 64 all the same, so it is passed on
 * whole, and only its low half is read. */
typedef int64_t Whole;

/* `letters` are those of an enumeration's values from `first` on. */
static const char* letter_for(int value, int first, const char* letters, int count) {
  return value >= first && value < first + count ? letters + (value - first) : "?";
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists */
#define LAYOUT(value) letter_for(value, 101, "RC", 2)
#define TRANSPOSE(value) letter_for(value, 111, "NTC", 3)
#define TRIANGLE(value) letter_for(value, 121, "UL", 2)
#define DIAGONAL(value) letter_for(value, 131, "NU", 2)
#define SIDE(value) letter_for(value, 141, "LR", 2)
/* A real scalar comes by value, and a complex one by address. */
#define ADDRESS(scalar) _Generic(scalar, Input : scalar, default : &scalar)

#define GEMM(id, Alpha, Beta)                                                                                          \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                               \
                     (int layout, int trans, int trans_b, Whole m, Whole n, Whole k, Alpha alpha, Input a, Whole lda,  \
                      Input b, Whole ldb, Beta beta, void* c, Whole ldc),                                              \
                     (layout, trans, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc), .layout = LAYOUT(layout), \
                     .trans_a = TRANSPOSE(trans), .trans_b = TRANSPOSE(trans_b), .extents = {&m, &n, &k},              \
                     .alpha = ADDRESS(alpha), .beta = ADDRESS(beta), .operands = {a, b, c},                            \
                     .strides = {&lda, &ldb, &ldc})

#define SYMM(id, Alpha, Beta)                                                                                         \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                              \
                     (int layout, int side, int triangle, Whole m, Whole n, Alpha alpha, Input a, Whole lda, Input b, \
                      Whole ldb, Beta beta, void* c, Whole ldc),                                                      \
                     (layout, side, triangle, m, n, alpha, a, lda, b, ldb, beta, c, ldc), .layout = LAYOUT(layout),   \
                     .side = SIDE(side), .triangle = TRIANGLE(triangle), .extents = {&m, &n, NULL},                   \
                     .alpha = ADDRESS(alpha), .beta = ADDRESS(beta), .operands = {a, b, c},                           \
                     .strides = {&lda, &ldb, &ldc})

#define SYRK(id, Alpha, Beta)                                                                                 \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                      \
                     (int layout, int triangle, int trans, Whole n, Whole k, Alpha alpha, Input a, Whole lda, \
                      Beta beta, void* c, Whole ldc),                                                         \
                     (layout, triangle, trans, n, k, alpha, a, lda, beta, c, ldc), .layout = LAYOUT(layout),  \
                     .triangle = TRIANGLE(triangle), .trans_a = TRANSPOSE(trans), .extents = {NULL, &n, &k},  \
                     .alpha = ADDRESS(alpha), .beta = ADDRESS(beta), .operands = {a, NULL, c},                \
                     .strides = {&lda, NULL, &ldc})

#define SYR2K(id, Alpha, Beta)                                                                                         \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                               \
                     (int layout, int triangle, int trans, Whole n, Whole k, Alpha alpha, Input a, Whole lda, Input b, \
                      Whole ldb, Beta beta, void* c, Whole ldc),                                                       \
                     (layout, triangle, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc), .layout = LAYOUT(layout),   \
                     .triangle = TRIANGLE(triangle), .trans_a = TRANSPOSE(trans), .extents = {NULL, &n, &k},           \
                     .alpha = ADDRESS(alpha), .beta = ADDRESS(beta), .operands = {a, b, c},                            \
                     .strides = {&lda, &ldb, &ldc})

#define TRMM(id, Alpha, Beta)                                                                                          \
  OFFLOAD_OR_PASS_ON(id, "libblas.so.3",                                                                               \
                     (int layout, int side, int triangle, int trans, int diagonal, Whole m, Whole n, Alpha alpha,      \
                      Input a, Whole lda, void* b, Whole ldb),                                                         \
                     (layout, side, triangle, trans, diagonal, m, n, alpha, a, lda, b, ldb), .layout = LAYOUT(layout), \
                     .side = SIDE(side), .triangle = TRIANGLE(triangle), .trans_a = TRANSPOSE(trans),                  \
                     .diagonal = DIAGONAL(diagonal), .extents = {&m, &n, NULL}, .alpha = ADDRESS(alpha),               \
                     .operands = {a, NULL, b}, .strides = {&lda, NULL, &ldb})

/* The plain name, OpenBLAS's and Netlib's for 64-bit integers, and those in the wheels of SciPy and NumPy. */
#define CBLAS(DEFINE, letter, stem, which, Alpha, Beta)                              \
  DEFINE((cblas_##letter##stem, dcopy_, 32, letter, which), Alpha, Beta)             \
  DEFINE((cblas_##letter##stem##64_, dcopy_64_, 64, letter, which), Alpha, Beta)     \
  DEFINE((cblas_##letter##stem##_64, dcopy_64_, 64, letter, which), Alpha, Beta)     \
  DEFINE((scipy_cblas_##letter##stem, scipy_dcopy_, 32, letter, which), Alpha, Beta) \
  DEFINE((scipy_cblas_##letter##stem##64_, scipy_dcopy_64_, 64, letter, which), Alpha, Beta)

#define CBLAS_COMPLEX(DEFINE, stem, which) \
  CBLAS(DEFINE, c, stem, which, Input, Input) CBLAS(DEFINE, z, stem, which, Input, Input)
#define CBLAS_ALL(DEFINE, stem, which)        \
  CBLAS(DEFINE, s, stem, which, float, float) \
  CBLAS(DEFINE, d, stem, which, double, double) CBLAS_COMPLEX(DEFINE, stem, which)
/* NOLINTEND(bugprone-macro-parentheses) */

CBLAS_ALL(GEMM, gemm, kGemm)
CBLAS_ALL(SYMM, symm, kSymm)
CBLAS_COMPLEX(SYMM, hemm, kHemm)
CBLAS_ALL(SYRK, syrk, kSyrk)
CBLAS(SYRK, c, herk, kHerk, float, float)
CBLAS(SYRK, z, herk, kHerk, double, double)
CBLAS_ALL(SYR2K, syr2k, kSyr2k)
CBLAS(SYR2K, c, her2k, kHer2k, Input, float)
CBLAS(SYR2K, z, her2k, kHer2k, Input, double)
CBLAS_ALL(TRMM, trmm, kTrmm)
CBLAS_ALL(TRMM, trsm, kTrsm)

// The Fortran symbols of the level-3 routines, with 32-bit integers. Each macro defines one routine for one type. The
// lengths of the strings, which Fortran passes last, go on to the next BLAS.
#include <cstddef>

#include "compat/blas/dispatch.hpp"

using xs::ElementType;
using xs::blas::Routine;
using xs::compat::blas::NextRoutine;
using xs::compat::blas::offload;

using Flag = const char*;
using Integer = const int*;
using Input = const void*;
using Length = std::size_t;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define GEMM(name, routine, type)                                                                                      \
  extern "C" void name(Flag trans_a, Flag trans_b, Integer m, Integer n, Integer k, Input alpha, Input a, Integer lda, \
                       Input b, Integer ldb, Input beta, void* c, Integer ldc, Length trans_a_length,                  \
                       Length trans_b_length) {                                                                        \
    static NextRoutine next(#name);                                                                                    \
    if (offload({Routine::routine,                                                                                     \
                 ElementType::type,                                                                                    \
                 {.trans_a = *trans_a, .trans_b = *trans_b},                                                           \
                 {*m, *n, *k},                                                                                         \
                 alpha,                                                                                                \
                 beta,                                                                                                 \
                 {a, b, c},                                                                                            \
                 {*lda, *ldb, *ldc}},                                                                                  \
                next))                                                                                                 \
      return;                                                                                                          \
    next.as<decltype(name)>()(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, trans_a_length,          \
                              trans_b_length);                                                                         \
  }

#define SYMM(name, routine, type)                                                                                   \
  extern "C" void name(Flag side, Flag triangle, Integer m, Integer n, Input alpha, Input a, Integer lda, Input b,  \
                       Integer ldb, Input beta, void* c, Integer ldc, Length side_length, Length triangle_length) { \
    static NextRoutine next(#name);                                                                                 \
    if (offload({Routine::routine,                                                                                  \
                 ElementType::type,                                                                                 \
                 {.side = *side, .triangle = *triangle},                                                            \
                 {*m, *n, 1},                                                                                       \
                 alpha,                                                                                             \
                 beta,                                                                                              \
                 {a, b, c},                                                                                         \
                 {*lda, *ldb, *ldc}},                                                                               \
                next))                                                                                              \
      return;                                                                                                       \
    next.as<decltype(name)>()(side, triangle, m, n, alpha, a, lda, b, ldb, beta, c, ldc, side_length,               \
                              triangle_length);                                                                     \
  }

#define SYRK(name, routine, type)                                                                                      \
  extern "C" void name(Flag triangle, Flag trans, Integer n, Integer k, Input alpha, Input a, Integer lda, Input beta, \
                       void* c, Integer ldc, Length triangle_length, Length trans_length) {                            \
    static NextRoutine next(#name);                                                                                    \
    if (offload({Routine::routine,                                                                                     \
                 ElementType::type,                                                                                    \
                 {.triangle = *triangle, .trans_a = *trans},                                                           \
                 {1, *n, *k},                                                                                          \
                 alpha,                                                                                                \
                 beta,                                                                                                 \
                 {a, nullptr, c},                                                                                      \
                 {*lda, 0, *ldc}},                                                                                     \
                next))                                                                                                 \
      return;                                                                                                          \
    next.as<decltype(name)>()(triangle, trans, n, k, alpha, a, lda, beta, c, ldc, triangle_length, trans_length);      \
  }

#define SYR2K(name, routine, type)                                                                                   \
  extern "C" void name(Flag triangle, Flag trans, Integer n, Integer k, Input alpha, Input a, Integer lda, Input b,  \
                       Integer ldb, Input beta, void* c, Integer ldc, Length triangle_length, Length trans_length) { \
    static NextRoutine next(#name);                                                                                  \
    if (offload({Routine::routine,                                                                                   \
                 ElementType::type,                                                                                  \
                 {.triangle = *triangle, .trans_a = *trans},                                                         \
                 {1, *n, *k},                                                                                        \
                 alpha,                                                                                              \
                 beta,                                                                                               \
                 {a, b, c},                                                                                          \
                 {*lda, *ldb, *ldc}},                                                                                \
                next))                                                                                               \
      return;                                                                                                        \
    next.as<decltype(name)>()(triangle, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc, triangle_length,           \
                              trans_length);                                                                         \
  }

#define TRMM(name, routine, type)                                                                              \
  extern "C" void name(Flag side, Flag triangle, Flag trans, Flag diagonal, Integer m, Integer n, Input alpha, \
                       Input a, Integer lda, void* b, Integer ldb, Length side_length, Length triangle_length, \
                       Length trans_length, Length diagonal_length) {                                          \
    static NextRoutine next(#name);                                                                            \
    if (offload({Routine::routine,                                                                             \
                 ElementType::type,                                                                            \
                 {*side, *triangle, *trans, *diagonal},                                                        \
                 {*m, *n, 1},                                                                                  \
                 alpha,                                                                                        \
                 nullptr,                                                                                      \
                 {a, nullptr, b},                                                                              \
                 {*lda, 0, *ldb}},                                                                             \
                next))                                                                                         \
      return;                                                                                                  \
    next.as<decltype(name)>()(side, triangle, trans, diagonal, m, n, alpha, a, lda, b, ldb, side_length,       \
                              triangle_length, trans_length, diagonal_length);                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

GEMM(sgemm_, gemm, real4)
GEMM(dgemm_, gemm, real8)
GEMM(cgemm_, gemm, complex4)
GEMM(zgemm_, gemm, complex8)

SYMM(ssymm_, symm, real4)
SYMM(dsymm_, symm, real8)
SYMM(csymm_, symm, complex4)
SYMM(zsymm_, symm, complex8)
SYMM(chemm_, hemm, complex4)
SYMM(zhemm_, hemm, complex8)

SYRK(ssyrk_, syrk, real4)
SYRK(dsyrk_, syrk, real8)
SYRK(csyrk_, syrk, complex4)
SYRK(zsyrk_, syrk, complex8)
SYRK(cherk_, herk, complex4)
SYRK(zherk_, herk, complex8)

SYR2K(ssyr2k_, syr2k, real4)
SYR2K(dsyr2k_, syr2k, real8)
SYR2K(csyr2k_, syr2k, complex4)
SYR2K(zsyr2k_, syr2k, complex8)
SYR2K(cher2k_, her2k, complex4)
SYR2K(zher2k_, her2k, complex8)

TRMM(strmm_, trmm, real4)
TRMM(dtrmm_, trmm, real8)
TRMM(ctrmm_, trmm, complex4)
TRMM(ztrmm_, trmm, complex8)
TRMM(strsm_, trsm, real4)
TRMM(dtrsm_, trsm, real8)
TRMM(ctrsm_, trsm, complex4)
TRMM(ztrsm_, trsm, complex8)

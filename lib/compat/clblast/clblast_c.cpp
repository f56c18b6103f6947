// The C interface. Each macro defines one routine for one type, under the name that it is given.
#include "clblast_c.h"

#include "compat/clblast/translation.hpp"

namespace {

using xs::ElementType;
using xs::blas::Routine;

CLBlastStatusCode run(const xs::compat::clblast::Request& request, cl_command_queue* queue, cl_event* event) {
  return static_cast<CLBlastStatusCode>(xs::compat::clblast::run(request, queue, event));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define AXPY(name, routine, type, Alpha)                                                                            \
  CLBlastStatusCode name(size_t n, Alpha alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset, \
                         size_t y_inc, cl_command_queue* queue, cl_event* event) {                                  \
    return run({Routine::routine,                                                                                   \
                ElementType::type,                                                                                  \
                {},                                                                                                 \
                {1, n, 1},                                                                                          \
                &alpha,                                                                                             \
                nullptr,                                                                                            \
                {{{x, x_offset, x_inc}, {}, {y, y_offset, y_inc}}}},                                                \
               queue, event);                                                                                       \
  }

#define GEMV(name, routine, type, Alpha)                                                                              \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose transpose, size_t m, size_t n, Alpha alpha, cl_mem a, \
                         size_t a_offset, size_t a_ld, cl_mem x, size_t x_offset, size_t x_inc, Alpha beta, cl_mem y, \
                         size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event) {                   \
    return run({Routine::routine,                                                                                     \
                ElementType::type,                                                                                    \
                {.layout = layout, .trans_a = transpose},                                                             \
                {m, n, 1},                                                                                            \
                &alpha,                                                                                               \
                &beta,                                                                                                \
                {{{a, a_offset, a_ld}, {x, x_offset, x_inc}, {y, y_offset, y_inc}}}},                                 \
               queue, event);                                                                                         \
  }

#define GEMM(name, routine, type, Alpha)                                                                             \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, \
                         size_t n, size_t k, Alpha alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,          \
                         size_t b_offset, size_t b_ld, Alpha beta, cl_mem c, size_t c_offset, size_t c_ld,           \
                         cl_command_queue* queue, cl_event* event) {                                                 \
    return run({Routine::routine,                                                                                    \
                ElementType::type,                                                                                   \
                {.layout = layout, .trans_a = a_transpose, .trans_b = b_transpose},                                  \
                {m, n, k},                                                                                           \
                &alpha,                                                                                              \
                &beta,                                                                                               \
                {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},                                  \
               queue, event);                                                                                        \
  }

#define SYMM(name, routine, type, Alpha)                                                                              \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n,        \
                         Alpha alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, \
                         Alpha beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,                 \
                         cl_event* event) {                                                                           \
    return run({Routine::routine,                                                                                     \
                ElementType::type,                                                                                    \
                {.layout = layout, .side = side, .triangle = triangle},                                               \
                {m, n, 1},                                                                                            \
                &alpha,                                                                                               \
                &beta,                                                                                                \
                {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},                                   \
               queue, event);                                                                                         \
  }

#define SYRK(name, routine, type, Alpha)                                                                       \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n, \
                         size_t k, Alpha alpha, cl_mem a, size_t a_offset, size_t a_ld, Alpha beta, cl_mem c,  \
                         size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event) {             \
    return run({Routine::routine,                                                                              \
                ElementType::type,                                                                             \
                {.layout = layout, .triangle = triangle, .trans_a = transpose},                                \
                {1, n, k},                                                                                     \
                &alpha,                                                                                        \
                &beta,                                                                                         \
                {{{a, a_offset, a_ld}, {}, {c, c_offset, c_ld}}}},                                             \
               queue, event);                                                                                  \
  }

#define SYR2K(name, routine, type, Alpha, Beta)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n,     \
                         size_t k, Alpha alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, \
                         size_t b_ld, Beta beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,  \
                         cl_event* event) {                                                                        \
    return run({Routine::routine,                                                                                  \
                ElementType::type,                                                                                 \
                {.layout = layout, .triangle = triangle, .trans_a = transpose},                                    \
                {1, n, k},                                                                                         \
                &alpha,                                                                                            \
                &beta,                                                                                             \
                {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},                                \
               queue, event);                                                                                      \
  }

#define TRMM(name, routine, type, Alpha)                                                                               \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose transpose, \
                         CLBlastDiagonal diagonal, size_t m, size_t n, Alpha alpha, cl_mem a, size_t a_offset,         \
                         size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, cl_command_queue* queue,                 \
                         cl_event* event) {                                                                            \
    return run({Routine::routine,                                                                                      \
                ElementType::type,                                                                                     \
                {.layout = layout, .side = side, .triangle = triangle, .trans_a = transpose, .diagonal = diagonal},    \
                {m, n, 1},                                                                                             \
                &alpha,                                                                                                \
                nullptr,                                                                                               \
                {{{a, a_offset, a_ld}, {}, {b, b_offset, b_ld}}}},                                                     \
               queue, event);                                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

AXPY(CLBlastSaxpy, axpy, real4, float)
AXPY(CLBlastDaxpy, axpy, real8, double)
AXPY(CLBlastCaxpy, axpy, complex4, cl_float2)
AXPY(CLBlastZaxpy, axpy, complex8, cl_double2)

GEMV(CLBlastSgemv, gemv, real4, float)
GEMV(CLBlastDgemv, gemv, real8, double)
GEMV(CLBlastCgemv, gemv, complex4, cl_float2)
GEMV(CLBlastZgemv, gemv, complex8, cl_double2)

GEMM(CLBlastSgemm, gemm, real4, float)
GEMM(CLBlastDgemm, gemm, real8, double)
GEMM(CLBlastCgemm, gemm, complex4, cl_float2)
GEMM(CLBlastZgemm, gemm, complex8, cl_double2)

SYMM(CLBlastSsymm, symm, real4, float)
SYMM(CLBlastDsymm, symm, real8, double)
SYMM(CLBlastCsymm, symm, complex4, cl_float2)
SYMM(CLBlastZsymm, symm, complex8, cl_double2)

SYMM(CLBlastChemm, hemm, complex4, cl_float2)
SYMM(CLBlastZhemm, hemm, complex8, cl_double2)

SYRK(CLBlastSsyrk, syrk, real4, float)
SYRK(CLBlastDsyrk, syrk, real8, double)
SYRK(CLBlastCsyrk, syrk, complex4, cl_float2)
SYRK(CLBlastZsyrk, syrk, complex8, cl_double2)

SYRK(CLBlastCherk, herk, complex4, float)
SYRK(CLBlastZherk, herk, complex8, double)

SYR2K(CLBlastSsyr2k, syr2k, real4, float, float)
SYR2K(CLBlastDsyr2k, syr2k, real8, double, double)
SYR2K(CLBlastCsyr2k, syr2k, complex4, cl_float2, cl_float2)
SYR2K(CLBlastZsyr2k, syr2k, complex8, cl_double2, cl_double2)

SYR2K(CLBlastCher2k, her2k, complex4, cl_float2, float)
SYR2K(CLBlastZher2k, her2k, complex8, cl_double2, double)

TRMM(CLBlastStrmm, trmm, real4, float)
TRMM(CLBlastDtrmm, trmm, real8, double)
TRMM(CLBlastCtrmm, trmm, complex4, cl_float2)
TRMM(CLBlastZtrmm, trmm, complex8, cl_double2)

TRMM(CLBlastStrsm, trsm, real4, float)
TRMM(CLBlastDtrsm, trsm, real8, double)
TRMM(CLBlastCtrsm, trsm, complex4, cl_float2)
TRMM(CLBlastZtrsm, trsm, complex8, cl_double2)

CLBlastStatusCode CLBlastClearCache(void) { return static_cast<CLBlastStatusCode>(xs::compat::clblast::clear_cache()); }

// The C++ interface. Its mangled names are CLBlast's, so that it can be preloaded over that library.
#include "clblast.h"

#include "compat/clblast/translation.hpp"
#include "libxstream.hpp"

namespace clblast {
namespace {

using xs::blas::Routine;
using xs::compat::clblast::run;

template <class T>
constexpr auto kType = static_cast<xs::ElementType>(libxstream::smm::type_of<T>());

}  // namespace

template <typename T>
StatusCode Axpy(size_t n, T alpha, cl_mem x, size_t x_offset, size_t x_inc, cl_mem y, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event) {
  return run(
      {Routine::axpy, kType<T>, {}, {1, n, 1}, &alpha, nullptr, {{{x, x_offset, x_inc}, {}, {y, y_offset, y_inc}}}},
      queue, event);
}

template <typename T>
StatusCode Gemv(Layout layout, Transpose transpose, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset, size_t a_ld,
                cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event) {
  return run({Routine::gemv,
              kType<T>,
              {.layout = int(layout), .trans_a = int(transpose)},
              {m, n, 1},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {x, x_offset, x_inc}, {y, y_offset, y_inc}}}},
             queue, event);
}

template <typename T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n, size_t k, T alpha,
                cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c,
                size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event, cl_mem /*temp_buffer*/) {
  return run({Routine::gemm,
              kType<T>,
              {.layout = int(layout), .trans_a = int(a_transpose), .trans_b = int(b_transpose)},
              {m, n, k},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},
             queue, event);
}

template <typename T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event) {
  return run({Routine::symm,
              kType<T>,
              {.layout = int(layout), .side = int(side), .triangle = int(triangle)},
              {m, n, 1},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},
             queue, event);
}

template <typename T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset,
                size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event) {
  return run({Routine::hemm,
              kType<T>,
              {.layout = int(layout), .side = int(side), .triangle = int(triangle)},
              {m, n, 1},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},
             queue, event);
}

template <typename T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                cl_event* event) {
  return run({Routine::syrk,
              kType<T>,
              {.layout = int(layout), .triangle = int(triangle), .trans_a = int(transpose)},
              {1, n, k},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {}, {c, c_offset, c_ld}}}},
             queue, event);
}

template <typename T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                size_t a_offset, size_t a_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                cl_event* event) {
  return run({Routine::herk,
              kType<std::complex<T>>,
              {.layout = int(layout), .triangle = int(triangle), .trans_a = int(transpose)},
              {1, n, k},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {}, {c, c_offset, c_ld}}}},
             queue, event);
}

template <typename T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                 size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, T beta, cl_mem c,
                 size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event) {
  return run({Routine::syr2k,
              kType<T>,
              {.layout = int(layout), .triangle = int(triangle), .trans_a = int(transpose)},
              {1, n, k},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},
             queue, event);
}

template <typename T, typename U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha, cl_mem a,
                 size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld, U beta, cl_mem c,
                 size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event) {
  return run({Routine::her2k,
              kType<T>,
              {.layout = int(layout), .triangle = int(triangle), .trans_a = int(transpose)},
              {1, n, k},
              &alpha,
              &beta,
              {{{a, a_offset, a_ld}, {b, b_offset, b_ld}, {c, c_offset, c_ld}}}},
             queue, event);
}

template <typename T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose transpose, Diagonal diagonal, size_t m, size_t n,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                cl_command_queue* queue, cl_event* event) {
  return run({Routine::trmm,
              kType<T>,
              {.layout = int(layout),
               .side = int(side),
               .triangle = int(triangle),
               .trans_a = int(transpose),
               .diagonal = int(diagonal)},
              {m, n, 1},
              &alpha,
              nullptr,
              {{{a, a_offset, a_ld}, {}, {b, b_offset, b_ld}}}},
             queue, event);
}

template <typename T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose transpose, Diagonal diagonal, size_t m, size_t n,
                T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset, size_t b_ld,
                cl_command_queue* queue, cl_event* event) {
  return run({Routine::trsm,
              kType<T>,
              {.layout = int(layout),
               .side = int(side),
               .triangle = int(triangle),
               .trans_a = int(transpose),
               .diagonal = int(diagonal)},
              {m, n, 1},
              &alpha,
              nullptr,
              {{{a, a_offset, a_ld}, {}, {b, b_offset, b_ld}}}},
             queue, event);
}

StatusCode ClearCache() { return xs::compat::clblast::clear_cache(); }

using Complex4 = std::complex<float>;
using Complex8 = std::complex<double>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define INSTANTIATE(name, ...) template decltype(name<__VA_ARGS__>) name<__VA_ARGS__>
#define INSTANTIATE_ALL(name)  \
  INSTANTIATE(name, float);    \
  INSTANTIATE(name, double);   \
  INSTANTIATE(name, Complex4); \
  INSTANTIATE(name, Complex8)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE_ALL(Axpy);
INSTANTIATE_ALL(Gemv);
INSTANTIATE_ALL(Gemm);
INSTANTIATE_ALL(Symm);
INSTANTIATE_ALL(Syrk);
INSTANTIATE_ALL(Syr2k);
INSTANTIATE_ALL(Trmm);
INSTANTIATE_ALL(Trsm);
INSTANTIATE(Hemm, Complex4);
INSTANTIATE(Hemm, Complex8);
INSTANTIATE(Herk, float);
INSTANTIATE(Herk, double);
INSTANTIATE(Her2k, Complex4, float);
INSTANTIATE(Her2k, Complex8, double);

}  // namespace clblast

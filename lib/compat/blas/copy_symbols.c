/* NumPy transposes a matrix before and after each call of LAPACK, with one ?copy for each row. Beside a solver on the
 * GPU, that is nine tenths of the time. Only its wheel's names are taken: other programs make many short copies, which
 * a detour would slow down. */
#include "compat/blas/dispatch.h"

typedef void Copy(const int64_t* n, const char* x, const int64_t* x_step, char* y, const int64_t* y_step);

/* A row of a large matrix, to or from a vector that lies apart from it. */
static bool is_long_row(int64_t n, uintptr_t x, int64_t x_step, uintptr_t y, int64_t y_step, uintptr_t size) {
  const int64_t step = x_step == 1 ? y_step : y_step == 1 ? x_step : 0;
  if (n < kShortestSharedRow || step < kShortestSharedRow || n > INT32_MAX || step > 1 << 24) return false;
  return x + (uintptr_t)((n - 1) * x_step + 1) * size <= y || y + (uintptr_t)((n - 1) * y_step + 1) * size <= x;
}

#define COPY(letter, size)                                                                                     \
  void scipy_##letter##copy_64_(const int64_t* n, const char* x, const int64_t* x_step, char* y,               \
                                const int64_t* y_step) {                                                       \
    static Symbol symbol = {"scipy_" #letter "copy_64_", "scipy_dcopy_64_", "libblas.so.3", .usual_bits = 64}; \
    if (is_long_row(*n, (uintptr_t)x, *x_step, (uintptr_t)y, *y_step, size) &&                                 \
        copy_in_backend(&(StridedCopy){x, y, *n, size, *x_step * (size), *y_step * (size)}))                   \
      return;                                                                                                  \
    Copy* next = next_routine(&symbol, __builtin_return_address(0)).routine;                                   \
    if (next == NULL) abort_without_next(&symbol, "BLAS");                                                     \
    next(n, x, x_step, y, y_step);                                                                             \
  }

COPY(s, 4)
COPY(d, 8)
COPY(c, 8)
COPY(z, 16)

/* NumPy transposes a matrix before and after each call of LAPACK, with one ?copy for each row. Beside a solver on the
 * GPU, that is nine tenths of the time. Only its wheel's names are taken: other programs make many short copies, which
 * a detour would slow down. */
#include "compat/blas/exporting.h"

typedef void Copy(const int64_t* n, const char* x, const int64_t* x_step, char* y, const int64_t* y_step);

/* A row of a large matrix, to or from a vector that lies apart from it. */
static bool is_long_row(int64_t n, uintptr_t x, int64_t x_step, uintptr_t y, int64_t y_step, uintptr_t size) {
  const int64_t step = x_step == 1 ? y_step : y_step == 1 ? x_step : 0;
  if (n < kShortestSharedRow || step < kShortestSharedRow || n > INT32_MAX || step > 1 << 24) return false;
  return x + (uintptr_t)((n - 1) * x_step + 1) * size <= y || y + (uintptr_t)((n - 1) * y_step + 1) * size <= x;
}

static void copy(const int64_t* n, const char* x, const int64_t* x_step, char* y, const int64_t* y_step, int64_t size,
                 Symbol* symbol, const void* caller) {
  if (is_long_row(*n, (uintptr_t)x, *x_step, (uintptr_t)y, *y_step, (uintptr_t)size) &&
      copy_in_backend(&(StridedCopy){x, y, *n, size, *x_step * size, *y_step * size}))
    return;
  Copy* next = next_routine(symbol, caller).routine;
  if (next == NULL) abort_without_next(symbol, "BLAS");
  next(n, x, x_step, y, y_step);
}

#define PARAMETERS const int64_t *n, const char *x, const int64_t *x_step, char *y, const int64_t *y_step
#define COPY(id, size)                                                            \
  static void OWN(id, _handle)(PARAMETERS, Symbol * symbol, const void* caller) { \
    copy(n, x, x_step, y, y_step, size, symbol, caller);                          \
  }                                                                               \
  ENTRY_POINTS(id, "libblas.so.3", (*n < kShortestSharedRow), (PARAMETERS), (n, x, x_step, y, y_step))

COPY((scipy_scopy_64_, scipy_dcopy_64_, 64, s, none), 4)
COPY((scipy_dcopy_64_, scipy_dcopy_64_, 64, d, none), 8)
COPY((scipy_ccopy_64_, scipy_dcopy_64_, 64, c, none), 8)
COPY((scipy_zcopy_64_, scipy_dcopy_64_, 64, z, none), 16)

/* There is no floating-point arithmetic here, which could raise a flag or a trap in the caller's thread. */
#include "compat/blas/dispatch.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#include "compat/loading/loader.h"

enum { kUnread = INT_MIN };
static _Atomic Threshold known_threshold = kUnread;
static const BlasBackend* _Atomic loaded;
static atomic_bool cannot_load;

/* The program may have started OpenCL by itself, which a forked child then cannot use. */
static _Atomic pid_t loading_process;

__attribute__((constructor)) static void note_process(void) { loading_process = getpid(); }

/* Another library's constructor may call before ours has run. */
static bool is_forked_child(void) { return loading_process != 0 && loading_process != getpid(); }

/* The threshold until the backend is loaded and gives the real one. It errs low, so that no large call is missed. */
static Threshold first_threshold(void) {
  const char* setting = getenv("LIBXSTREAM_BLAS_MIN");
  if (setting == NULL || *setting == '\0') return -break_even_order(1);
  const int callers_errno = errno;
  char* end = NULL;
  const long least = strtol(setting, &end, 10);
  errno = callers_errno;
  return *setting != '+' && *end == '\0' && least >= 0 && least <= INT_MAX ? (int)least : 0;
}

static Threshold threshold(void) {
  Threshold unread = kUnread;
  if (known_threshold == kUnread) atomic_compare_exchange_strong(&known_threshold, &unread, first_threshold());
  return known_threshold;
}

typedef unsigned __int128 Count;

/* Clamped, so that a product of three extents fits in Count. A negative one gives 0, and the next BLAS reports it. */
static Count extent_of(const FortranCall* call, int which) {
  const int64_t extent = call->extents[which] != NULL ? integer_of(call, call->extents[which]) : 0;
  return (Count)(extent < 0 ? 0 : extent > UINT32_MAX ? UINT32_MAX : extent);
}

static bool pays(const FortranCall* call) {
  const Count n = extent_of(call, 1), m = call->extents[0] != NULL ? extent_of(call, 0) : n;
  const Count k = call->side == NULL ? extent_of(call, 2) : (*call->side | ' ') == 'r' ? n : m;
  const Threshold limit = threshold();
  const Count order = (Count)abs(limit);
  if (limit >= 0) return m * n * k >= order * order * order;
  /* Offload if the call does at least as much arithmetic for each copied byte as a real square product of that order.
   * Complex types double the ratio, and routines with only two operands have 2/3 of it. */
  const Count parts = call->type == 'c' || call->type == 'z' ? 2 : 1, halves = call->strides[1] != NULL ? 2 : 3;
  return m * n * k > 0 && 6 * m * n * k * parts >= order * (m * k + k * n + m * n) * halves;
}

/* A lock here could deadlock: we would take it before the dynamic loader's, and a constructor that calls BLAS after. */
static const BlasBackend* backend_for(const void* caller) {
  if (loaded != NULL || cannot_load) return loaded;
  LoadedBackend result;
  load_backend("libxstream_blas_backend.so.0", BLAS_BACKEND_SYMBOL, caller, &result);
  const BlasBackend* backend = result.symbol;
  if (backend != NULL) {
    known_threshold = backend->threshold();
    loaded = backend;
  } else if (!atomic_exchange(&cannot_load, true)) {
    print_line("libxstream: warning: the host's BLAS does all work: ", result.failure, NULL);
  }
  return backend;
}

static bool is_set(const char* variable) {
  const char* value = getenv(variable);
  return value != NULL && *value != '\0';
}

/* Only a profile or a trace is worth loading the backend for a small call. It then says whether one is wanted. */
static atomic_bool skips_counting;

__attribute__((noinline)) static void count_small_call(const FortranCall* call, const void* caller) {
  const int callers_errno = errno;
  const bool may_be_wanted = loaded != NULL || is_set("LIBXSTREAM_PROFILE") || is_set("LIBXSTREAM_TRACE");
  const BlasBackend* backend = may_be_wanted && (loaded != NULL || !is_forked_child()) ? backend_for(caller) : NULL;
  if (backend == NULL || !backend->count_small_call(call)) skips_counting = true;
  errno = callers_errno;
}

__attribute__((noinline)) static bool offload(FortranCall* call, Binding next, const void* caller) {
  const bool is_needed = next.routine == NULL;
  const int bits = is_needed ? 32 : integer_bits_of(next);
  if (bits == 0 || is_forked_child()) return false;
  call->has_64_bit_integers = bits == 64;
  const int callers_errno = errno;
  const BlasBackend* backend = backend_for(caller);
  const bool is_large = is_needed || pays(call);
  if (!is_large && !skips_counting) count_small_call(call, caller);
  const bool is_done = backend != NULL && is_large && backend->offload(call, is_needed);
  errno = callers_errno;
  return is_done;
}

/* The first pays() runs before the integers' width is known, and reads 32 bits. So an extent of 2^31 or more may stay
 * with the next BLAS. */
void* dispatch(Symbol* symbol, const void* return_address, FortranCall* call) {
  const Binding next = next_routine(symbol, return_address);
  const bool may_pay = next.routine == NULL || pays(call);
  if (may_pay && offload(call, next, return_address)) return NULL;
  if (!may_pay && !skips_counting) count_small_call(call, return_address);
  if (next.routine != NULL) return next.routine;
  print_line("libxstream: error: a call of ", symbol->name,
             " cannot run on the device, and there is no other BLAS to take it; link one", NULL);
  abort();
}

#include "compat/blas/dispatch.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

#include "compat/loading/loader.h"

enum { kUnread = INT_MIN };
static const BlasBackend* _Atomic loaded;
static atomic_bool cannot_load;
_Atomic bool passes_on_tiny_calls;

/* The program may have started OpenCL by itself, which a forked child then cannot use. */
static _Atomic pid_t loading_process;

__attribute__((constructor)) static void note_process(void) { loading_process = getpid(); }

/* Another library's constructor may call before ours has run. */
static bool is_forked_child(void) { return loading_process != 0 && loading_process != getpid(); }

/* The threshold until the backend is loaded and gives the real one. It errs low, so that no large call is missed. */
static Threshold read_threshold(void) {
  const char* setting = getenv("LIBXSTREAM_BLAS_MIN");
  if (setting == NULL || *setting == '\0') return -kSmallestOrderThatPays;
  const int callers_errno = errno;
  char* end = NULL;
  const long least = strtol(setting, &end, 10);
  errno = callers_errno;
  return *setting != '+' && *end == '\0' && least >= 0 && least <= INT_MAX ? (int)least : 0;
}

static Threshold first_threshold(void) {
  static _Atomic Threshold known = kUnread;
  if (known == kUnread) known = read_threshold();
  return known;
}

static bool is_set(const char* name) {
  const char* setting = getenv(name);
  return setting != NULL && *setting != '\0' && strcmp(setting, "0") != 0;
}

static bool is_profiled(void) {
  static _Atomic int known = kUnread;
  if (known == kUnread) known = is_set("LIBXSTREAM_PROFILE") || is_set("LIBXSTREAM_TRACE");
  return known != 0;
}

/* A lock here could deadlock: we would take it before the dynamic loader's, and a constructor that calls BLAS after. */
static const BlasBackend* backend_for(const void* caller) {
  if (loaded != NULL || cannot_load) return loaded;
  LoadedBackend result;
  load_backend("libxstream_blas_backend.so.0", BLAS_BACKEND_SYMBOL, caller, &result);
  const BlasBackend* backend = result.symbol;
  if (backend != NULL) {
    loaded = backend;
  } else if (!atomic_exchange(&cannot_load, true)) {
    print_line("libxstream: warning: the host's BLAS does all work: ", result.failure, NULL);
  }
  return backend;
}

static bool may_pay(const Symbol* symbol, const FortranCall* call) {
  const int job = wants_values_only(call);
  return reaches(call, symbol->has_threshold[job] ? symbol->thresholds[job] : first_threshold());
}

static bool offer(const BlasBackend* backend, Symbol* symbol, FortranCall* call, Binding next) {
  const bool is_needed = next.routine == NULL;
  const int job = wants_values_only(call), bits = is_needed ? symbol->usual_bits : integer_bits_of(next);
  call->has_64_bit_integers = bits == 64;
  if (!symbol->has_threshold[job]) {
    symbol->thresholds[job] = backend->threshold(call);
    symbol->has_threshold[job] = true;
  }
  const bool is_small = !is_needed && !may_pay(symbol, call);
  if (!is_small && bits != 0) return backend->offload(call, is_needed);
  if (is_profiled()) backend->count_unoffered(call, is_small);
  return false;
}

__attribute__((noinline)) static bool offload(Symbol* symbol, FortranCall* call, const void* caller, Binding next) {
  if (is_forked_child()) return false;
  const int callers_errno = errno;
  const BlasBackend* backend = backend_for(caller);
  const bool is_done = backend != NULL && offer(backend, symbol, call, next);
  errno = callers_errno;
  return is_done;
}

/* The first may_pay() runs before the integers' width is known, and reads 32 bits. So an extent of 2^31 or more may
 * stay with the next BLAS. */
void* dispatch(Symbol* symbol, const void* return_address, FortranCall* call) {
  if (!passes_on_tiny_calls && first_threshold() < 0 && !is_profiled()) passes_on_tiny_calls = true;
  const Binding next = next_routine(symbol, return_address);
  if ((next.routine == NULL || may_pay(symbol, call) || is_profiled()) && offload(symbol, call, return_address, next))
    return NULL;
  if (next.routine == NULL) abort_without_next(symbol, call->lapack != NULL ? "LAPACK" : "BLAS");
  return next.routine;
}

bool copy_in_backend(const StridedCopy* copy) {
  if (loaded == NULL || is_forked_child()) return false;
  const int callers_errno = errno;
  const bool is_done = loaded->copy(copy);
  errno = callers_errno;
  return is_done;
}

void abort_without_next(const Symbol* symbol, const char* library) {
  print_line("libxstream: error: a call of ", symbol->name, " cannot run on the device, and there is no other ",
             library, " to take it; link one", NULL);
  abort();
}

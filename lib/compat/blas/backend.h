/* Between libxstream_blas.so, which is plain C, and its backend. */
#ifndef XS_COMPAT_BLAS_BACKEND_H
#define XS_COMPAT_BLAS_BACKEND_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { kGemm, kSymm, kHemm, kSyrk, kHerk, kSyr2k, kHer2k, kTrmm, kTrsm } FortranRoutine;

/* Extents, operands and strides are in the order of blas::Arguments. What a routine lacks is null. */
typedef struct {
  FortranRoutine routine;
  char type; /* s, d, c or z */
  const char *side, *triangle, *trans_a, *diagonal, *trans_b;
  const void* extents[3];
  const void *alpha, *beta;
  const void* operands[3];
  const void* strides[3];
  bool has_64_bit_integers;
} FortranCall;

static inline int64_t integer_of(const FortranCall* call, const void* integer) {
  return call->has_64_bit_integers ? *(const int64_t*)integer : *(const int32_t*)integer;
}

/* Below this order of a square product, the copies take longer than the host's cores would for the whole call. */
static inline int break_even_order(int cores) { return 192 + 32 * cores; }

/* From 0 up: the value of LIBXSTREAM_BLAS_MIN, the least cube root of m n k to offload. Negative: that is not set, and
 * this is minus break_even_order(). One int, so that it can be atomic. */
typedef int Threshold;

typedef struct {
  Threshold (*threshold)(void);
  /* False if nothing was changed and the next BLAS must do the call. `is_needed` says that there is no next BLAS. */
  bool (*offload)(const FortranCall* call, bool is_needed);
  /* Tells the usage profile of a call that is left to the next BLAS. False if there is no profile. */
  bool (*count_small_call)(const FortranCall* call);
} BlasBackend;

/* The name of the backend's BlasBackend. Its number changes with anything above. */
#define BLAS_BACKEND_SYMBOL "xstream_blas_backend_2"

#endif

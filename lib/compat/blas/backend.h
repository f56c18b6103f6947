/* Between libxstream_blas.so, which is plain C, and its backend. There is no floating-point arithmetic here, which
 * could raise a flag or a trap in the caller's thread. */
#ifndef XS_COMPAT_BLAS_BACKEND_H
#define XS_COMPAT_BLAS_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For a real type, kHeev is syev, and so on. */
typedef enum {
  kGemm,
  kSymm,
  kHemm,
  kSyrk,
  kHerk,
  kSyr2k,
  kHer2k,
  kTrmm,
  kTrsm,
  kHeev,
  kHeevd,
  kHeevr,
  kHegvd,
  kPotrf,
  kPotri,
  kTrtri,
  kRoutineCount
} FortranRoutine;

/* What only LAPACK has. */
typedef struct {
  const char *job, *range;
  const void* problem_type;
  void *found, *support; /* M and ISUPPZ of heevr */
  void* workspaces[3];   /* WORK, RWORK and IWORK */
  const void* lengths[3];
  void* info;
} LapackArguments;

/* For BLAS, extents, operands and strides are in the order of blas::Arguments. LAPACK has the extent n, and the
 * operands A, then B or Z, then W. What a routine lacks is null. CBLAS's flags have become letters. */
typedef struct {
  FortranRoutine routine;
  char type; /* s, d, c or z */
  const char *layout, *side, *triangle, *trans_a, *diagonal, *trans_b;
  const void* extents[3];
  const void *alpha, *beta;
  const void* operands[3];
  const void* strides[3];
  const LapackArguments* lapack;
  bool has_64_bit_integers;
} FortranCall;

static inline int64_t integer_of(const FortranCall* call, const void* integer) {
  return call->has_64_bit_integers ? *(const int64_t*)integer : *(const int32_t*)integer;
}

static inline bool wants_values_only(const FortranCall* call) {
  return call->lapack != NULL && call->lapack->job != NULL && (*call->lapack->job | ' ') == 'n';
}

/* From 0 up: the value of LIBXSTREAM_BLAS_MIN, the least cube root of m n k to offload. Negative: that is not set, and
 * this is minus the order of square matrices from which the routine pays. One int, so that it can be atomic. */
typedef int Threshold;

enum { kSmallestOrderThatPays = 128 };

__extension__ typedef unsigned __int128 Count;

/* Clamped, so that a product of three extents fits in Count. A negative one gives 0, and the next BLAS reports it. */
static inline Count extent_of(const FortranCall* call, int which) {
  const int64_t extent = call->extents[which] != NULL ? integer_of(call, call->extents[which]) : 0;
  return (Count)(extent < 0 ? 0 : extent > UINT32_MAX ? UINT32_MAX : extent);
}

static inline bool reaches(const FortranCall* call, Threshold threshold) {
  const Count n = extent_of(call, 1), m = call->extents[0] != NULL ? extent_of(call, 0) : n;
  const Count k = call->extents[2] != NULL                           ? extent_of(call, 2)
                  : call->side != NULL && (*call->side | ' ') != 'r' ? m
                                                                     : n;
  const Count order = (Count)(threshold < 0 ? -threshold : threshold);
  if (threshold >= 0) return m * n * k >= order * order * order;
  /* The call does as much arithmetic for each copied byte as a square one whose order is its extents' harmonic mean. */
  return m * n * k > 0 && 3 * m * n * k >= order * (m * k + k * n + m * n);
}

enum { kShortestSharedRow = 1024 };

/* Between two ranges that do not overlap. Sizes and strides are in bytes. */
typedef struct {
  const char* from;
  char* to;
  int64_t count, element_size, from_stride, to_stride;
} StridedCopy;

typedef struct {
  /* No device takes a smaller call of this routine, type and job. */
  Threshold (*threshold)(const FortranCall* call);
  /* False if nothing was changed and the next library must do the call. `is_needed` says that there is none. */
  bool (*offload)(const FortranCall* call, bool is_needed);
  /* For the profile: the call stays with the next library, without having been offered. */
  void (*count_unoffered)(const FortranCall* call, bool is_small);
  /* False if the next library must do it. */
  bool (*copy)(const StridedCopy* copy);
} BlasBackend;

/* The name of the backend's BlasBackend. Its number changes with anything above. */
#define BLAS_BACKEND_SYMBOL "xstream_blas_backend_3"

#endif

#ifndef XS_COMPAT_BLAS_SYMBOL_H
#define XS_COMPAT_BLAS_SYMBOL_H

#include "compat/blas/backend.h"

/* What is known about the calls that come in at one entry point of a routine. */
typedef struct {
  const char* name;
  const char* dcopy_name; /* with the same prefix and suffix */
  const char* library;    /* the system's, for a program that has no other */
  int usual_bits;         /* of an integer, going by the name */
  /* For a private entry point: the BLAS that its callers were linked with, and the routine's symbol there. */
  char* blas_path;
  void* definition;
  /* Set where the BLAS outlives all callers, which then need no lock. */
  void* _Atomic routine;
  void* _Atomic dcopy;
  /* The backend's, with and without eigenvectors. */
  _Atomic Threshold thresholds[2];
  _Atomic bool has_threshold[2];
} Symbol;

/* A call does not always show which library made it. So beside its exported entry point, a routine has private ones,
 * each for the users of one BLAS. */
enum { kPrivateEntries = 8 };

typedef struct {
  Symbol exported;
  Symbol* privates;
  void* (*private_entry)(int which);
} Routine;

#endif

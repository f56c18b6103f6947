#ifndef XS_COMPAT_BLAS_SYMBOL_H
#define XS_COMPAT_BLAS_SYMBOL_H

#include "compat/blas/backend.h"

/* One for each exported routine. */
typedef struct {
  const char* name;
  const char* dcopy_name; /* with the same prefix and suffix */
  const char* library;    /* the system's, for a program that has no other */
  int usual_bits;         /* of an integer, going by the name */
  /* Set where the BLAS was loaded with the program. All callers reach that one, and need no lock. */
  void* _Atomic routine;
  void* _Atomic dcopy;
  /* The backend's, with and without eigenvectors. */
  _Atomic Threshold thresholds[2];
  _Atomic bool has_threshold[2];
} Symbol;

#endif

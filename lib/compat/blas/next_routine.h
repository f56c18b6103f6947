/* The routine that a call would have reached without this library, remembered so that small calls stay cheap. */
#ifndef XS_COMPAT_BLAS_NEXT_ROUTINE_H
#define XS_COMPAT_BLAS_NEXT_ROUTINE_H

#include "compat/blas/binding.h"

/* One for each exported routine. */
typedef struct {
  const char* name;
  /* Set where the BLAS was loaded with the program. All callers reach that one, and need no lock. */
  void* _Atomic routine;
  void* _Atomic dcopy;
} Symbol;

Binding next_routine(Symbol* symbol, const void* return_address);

#endif

/* What the dynamic loader would have bound a caller to, were this library not there. */
#ifndef XS_COMPAT_BLAS_BINDING_H
#define XS_COMPAT_BLAS_BINDING_H

#include <stdbool.h>

#include "compat/blas/symbol.h"

typedef struct {
  void* routine; /* null if the process has no other BLAS */
  void* dcopy;   /* of the same BLAS; may be null */
} Binding;

/* For the call of `symbol` that returns to `return_address`. Sets `is_final` if the result holds for every caller from
 * now on. Slow, and needs much stack. */
Binding find_binding(const Symbol* symbol, const void* return_address, bool* is_final);

/* Keeps the library at `return_address` loaded for good. If it imports the symbol itself, this keeps its BLAS too, and
 * returns a binding that needs no more checks; otherwise a null one. Waits for the loader's lock. */
Binding lasting_binding(const Symbol* symbol, const void* return_address);

/* The width of that BLAS's integers: 32 or 64, or 0 if it does not tell. */
int integer_bits_of(Binding binding);

#endif

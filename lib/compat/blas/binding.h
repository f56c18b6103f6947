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

/* The binding of a call whose own library imports the symbol. That library and its BLAS then stay loaded for good, so
 * the result needs no more checks. Null for any other call. Waits for the loader's lock. */
Binding lasting_binding(const Symbol* symbol, const void* return_address);

/* The width of that BLAS's integers: 32 or 64, or 0 if it does not tell. */
int integer_bits_of(Binding binding);

#endif

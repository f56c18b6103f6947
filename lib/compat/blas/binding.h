/* What the dynamic loader would have bound a caller to, were this library not there. */
#ifndef XS_COMPAT_BLAS_BINDING_H
#define XS_COMPAT_BLAS_BINDING_H

#include <stdbool.h>

#include "compat/blas/symbol.h"

typedef struct {
  void* routine; /* null if the process has no other BLAS */
  void* dcopy;   /* of the same BLAS; may be null */
} Binding;

typedef enum {
  kHoldsForAllCallers,  /* from now on */
  kHoldsUntilAnUnload,  /* libraries that are loaded later do not make it wrong */
  kHoldsUntilAnyChange, /* each call must check the loaded libraries */
} Validity;

/* For the call of `symbol` that returns to `return_address`. Slow, and needs much stack. */
Binding find_binding(const Symbol* symbol, const void* return_address, Validity* validity);

/* The width of that BLAS's integers: 32 or 64, or 0 if it does not tell. */
int integer_bits_of(Binding binding);

#endif

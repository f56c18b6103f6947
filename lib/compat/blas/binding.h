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
  kHoldsUntilAnUnload,  /* of the call site's library or the BLAS; others may come and go */
  kHoldsUntilAnyChange, /* each call must check the loaded libraries */
} Validity;

typedef struct {
  Binding binding;
  Validity validity;
} Lookup;

/* For the call of `symbol` that returns to `return_address`. Slow, and needs much stack. */
Lookup find_binding(const Symbol* symbol, const void* return_address);

/* The width of that BLAS's integers: 32 or 64, or 0 if it does not tell. */
int integer_bits_of(Binding binding);

#endif

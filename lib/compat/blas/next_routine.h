/* The routine that a call would have reached without this library, remembered so that small calls stay cheap. */
#ifndef XS_COMPAT_BLAS_NEXT_ROUTINE_H
#define XS_COMPAT_BLAS_NEXT_ROUTINE_H

#include "compat/blas/busy_sites.h"

Binding next_routine(Symbol* symbol, const void* return_address);

/* The same routine, or null if finding it needs a lock. Inline, since a call would have to save all arguments. */
static inline void* known_routine(const Symbol* symbol, const void* return_address) {
  void* routine = symbol->routine;
  if (routine != NULL) return routine;
  const Binding* busy = busy_binding(symbol, return_address);
  return busy != NULL ? busy->routine : NULL;
}

#endif

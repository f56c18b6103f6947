/* Which calls of the preloaded BLAS go to the device. */
#ifndef XS_COMPAT_BLAS_DISPATCH_H
#define XS_COMPAT_BLAS_DISPATCH_H

#include "compat/blas/backend.h"
#include "compat/blas/next_routine.h"

/* Returns null if the call is done, and else the routine that must do it. If there is none, it aborts the process,
 * since BLAS cannot return a failure. */
void* dispatch(Symbol* symbol, const void* return_address, FortranCall* call);

/* Set once dispatch() knows that calls too small for any device need not go through it. */
extern _Atomic bool passes_on_tiny_calls;

/* False if the next routine must do it. */
bool copy_in_backend(const StridedCopy* copy);

_Noreturn void abort_without_next(const Symbol* symbol, const char* library);

#endif

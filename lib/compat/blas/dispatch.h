/* Which calls of the preloaded BLAS go to the device. */
#ifndef XS_COMPAT_BLAS_DISPATCH_H
#define XS_COMPAT_BLAS_DISPATCH_H

#include "compat/blas/backend.h"
#include "compat/blas/next_routine.h"

/* Returns null if the call is done, and else the routine that must do it. If there is none, it aborts the process,
 * since BLAS cannot return a failure. */
void* dispatch(Symbol* symbol, const void* return_address, FortranCall* call);

/* The next routine, for a call that is too small for any device. Null if the call needs dispatch() all the same. */
void* dispatch_tiny(Symbol* symbol, const void* return_address);

/* False if the next routine must do it. */
bool copy_in_backend(const StridedCopy* copy);

_Noreturn void abort_without_next(const Symbol* symbol, const char* library);

#endif

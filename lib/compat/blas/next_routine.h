/* The routine that a call would have reached without this library, remembered so that small calls stay cheap. */
#ifndef XS_COMPAT_BLAS_NEXT_ROUTINE_H
#define XS_COMPAT_BLAS_NEXT_ROUTINE_H

#include "compat/blas/binding.h"

Binding next_routine(Symbol* symbol, const void* return_address);

#endif

/* The routines' private entry points. They are handed out only inside dlopen, whose lock keeps other threads out. */
#ifndef XS_COMPAT_BLAS_ENTRY_POINTS_H
#define XS_COMPAT_BLAS_ENTRY_POINTS_H

#include "compat/blas/binding.h"
#include "compat/blas/objects.h"

/* Null if this library has none. */
Routine* routine_named(const char* name);

/* An entry point for the users of `blas`, or null if all are taken. `lasting` is the binding if it holds for as long
 * as the user is loaded, and else empty. */
void* private_entry_for(Routine* routine, const Objects* objects, const Object* blas, Binding lasting);

/* Whether this is the BLAS of a private entry point, and not another that has come to lie in its place. */
bool is_blas_of(const Symbol* symbol, const Info* info);

#endif

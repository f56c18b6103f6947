#ifndef XS_COMPAT_BLAS_CALL_SITE_H
#define XS_COMPAT_BLAS_CALL_SITE_H

#include "compat/blas/objects.h"

/* The imported function that the instruction before `return_address` calls. That is another function than ours if it
 * reached us by a tail call. Null for a call through a pointer, and on other processors than x86-64. */
const void* function_called_before(const Object* object, const void* return_address);

#endif

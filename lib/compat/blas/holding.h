/* References that keep libraries loaded until the program next calls dlclose, which this library intercepts. A dlclose
 * that bypasses ours, as under RTLD_DEEPBIND, leaves them loaded. */
#ifndef XS_COMPAT_BLAS_HOLDING_H
#define XS_COMPAT_BLAS_HOLDING_H

#include <stdbool.h>

/* Grows just before a reference is dropped. */
extern _Atomic unsigned long long releases;

/* An address outside all libraries, such as in a just-in-time compiler's code, needs no reference. False on failure.
 * Waits for the loader's lock. */
bool hold_library_at(const void* address);

/* The C library's dlclose. */
int close_library(void* handle);

#endif

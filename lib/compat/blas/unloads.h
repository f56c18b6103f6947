/* Notices that a library is unloaded, whoever closes it, and without keeping it loaded. */
#ifndef XS_COMPAT_BLAS_UNLOADS_H
#define XS_COMPAT_BLAS_UNLOADS_H

#include <stdbool.h>
#include <stddef.h>

/* Grows just before a watched library goes, and at exit. */
extern _Atomic unsigned long long unloads;

/* Watches the libraries at these addresses, which were there when count_loads() gave `loads`. False if that count has
 * changed, or if one cannot be watched. The program needs no watch, and neither does a just-in-time compiler's code.
 * Waits for the loader's lock. */
bool watch_libraries_at(const void* const* addresses, size_t count, unsigned long long loads);

#endif

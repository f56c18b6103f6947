/* Notices that a library is unloaded, whoever closes it, and without keeping it loaded. */
#ifndef XS_COMPAT_BLAS_UNLOADS_H
#define XS_COMPAT_BLAS_UNLOADS_H

#include <stdbool.h>
#include <stdint.h>

/* Grows just before a watched library goes. */
extern _Atomic unsigned long long unloads;

/* Watches the library at `address`, which was there when count_loads() gave `loads`. False if that count has changed,
 * or if the library cannot be watched. The program needs no watch, and neither does a just-in-time compiler's code.
 * Waits for the loader's lock. */
bool watch_library_at(uintptr_t address, unsigned long long loads);

#endif

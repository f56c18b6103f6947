/* Offloads single BLAS and LAPACK calls. libaccel.so needs only the C library, so a program can link it on any machine
 * and fall back to its own BLAS and LAPACK when a call fails. */
#ifndef LIBACCEL_H
#define LIBACCEL_H

#include "libaccel_cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Loads the backend, libaccel_xstream.so, from the folder of libaccel.so. Returns 0, or 1 with the cause on stderr. It
 * does not look for a device, and may be called again. */
int load_cuda(void) LIBACCEL_NOEXCEPT;

#ifdef __cplusplus
}
#endif

#endif

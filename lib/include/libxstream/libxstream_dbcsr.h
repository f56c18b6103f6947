/* DBCSR's accelerator interface, under the name that LIBXSTREAM 1.0 gives this header. */
#ifndef LIBXSTREAM_LIBXSTREAM_DBCSR_H
#define LIBXSTREAM_LIBXSTREAM_DBCSR_H

#include <libxstream_dbcsr.h>

#include "libxstream.h"

#endif

/* For the libraries that are plain C, and load their C++ backend only when it is needed. */
#ifndef XS_COMPAT_LOADING_LOADER_H
#define XS_COMPAT_LOADING_LOADER_H

#include <stddef.h>

typedef struct {
  const void* symbol; /* null after a failure */
  char failure[512];  /* in the dynamic loader's words */
} LoadedBackend;

/* Loads `file` from this library's folder for good, and looks `symbol` up in it. A process has room for one C++
 * runtime, so that is the one which the code at `caller` or the main program would load. */
void load_backend(const char* file, const char* symbol, const void* caller, LoadedBackend* result);

/* Prints the texts up to the null as one line on stderr, with far less stack than fprintf takes. */
__attribute__((sentinel)) void print_line(const char* text, ...);

#endif

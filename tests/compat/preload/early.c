/* A preloaded library whose malloc works only after its constructor, and whose handler of fork() opens a plug-in. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static void* (*next_realloc)(void*, size_t);

void* realloc(void* ptr, size_t size) { return next_realloc(ptr, size); }

static void open_plug_in(void) {
  if (dlopen("libmock_b.so", RTLD_NOW) == NULL) abort();
}

__attribute__((constructor)) static void start(void) {
  next_realloc = (__typeof__(next_realloc))dlsym(RTLD_NEXT, "realloc");
  pthread_atfork(NULL, NULL, open_plug_in);
}

#define _GNU_SOURCE
#include "compat/blas/holding.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "compat/blas/objects.h"

enum { kMaxHandles = 256 };
static void* _Atomic handles[kMaxHandles];
_Atomic unsigned long long releases;

static bool hold(const char* path) {
  void* handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == NULL) return false;
  void* other = NULL;
  for (size_t i = 0; i < kMaxHandles && other != handle; ++i) {
    other = NULL;
    if (atomic_compare_exchange_strong(&handles[i], &other, handle)) return true;
  }
  close_library(handle);
  return other == handle;
}

bool hold_library_at(const void* address) {
  Objects objects = list_objects();
  const Object* object = object_at(&objects, address);
  const bool is_held = object == NULL || object == objects.at ? objects.count > 0 : hold(object->path);
  free_objects(&objects);
  return is_held;
}

int close_library(void* handle) {
  typedef int Close(void*);
  static Close* _Atomic next;
  if (next == NULL) {
    /* As a dependency's dependency, this library comes after the C library. */
    void* after_us = dlsym(RTLD_NEXT, "dlclose");
    next = (Close*)(after_us != NULL ? after_us : dlsym(RTLD_DEFAULT, "dlclose"));
  }
  return next(handle);
}

int dlclose(void* handle) {
  for (size_t i = 0; i < kMaxHandles; ++i) {
    void* held = handles[i] != NULL ? atomic_exchange(&handles[i], NULL) : NULL;
    if (held == NULL) continue;
    ++releases;
    close_library(held);
  }
  return close_library(handle);
}

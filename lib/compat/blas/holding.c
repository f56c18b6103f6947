#define _GNU_SOURCE
#include "compat/blas/holding.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "compat/blas/objects.h"

typedef struct Reference {
  void* handle;
  struct Reference* next;
} Reference;

static Reference* _Atomic references;
_Atomic unsigned long long releases;

static bool hold(const char* path) {
  Reference* reference = malloc(sizeof *reference);
  if (reference == NULL) return false;
  *reference = (Reference){dlopen(path, RTLD_LAZY | RTLD_NOLOAD), references};
  if (reference->handle == NULL) {
    free(reference);
    return false;
  }
  while (!atomic_compare_exchange_weak(&references, &reference->next, reference)) continue;
  return true;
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
  if (next == NULL) next = (Close*)dlsym(RTLD_NEXT, "dlclose");
  return next(handle);
}

int dlclose(void* handle) {
  Reference* reference = atomic_exchange(&references, NULL);
  if (reference != NULL) ++releases;
  while (reference != NULL) {
    Reference* next = reference->next;
    close_library(reference->handle);
    free(reference);
    reference = next;
  }
  return close_library(handle);
}

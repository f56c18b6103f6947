/* By the Itanium C++ ABI, which C libraries follow too, a library calls __cxa_finalize(__dso_handle) as it is unloaded.
 * That runs the functions that were registered under this handle. */
#define _GNU_SOURCE
#include "compat/blas/unloads.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "compat/blas/objects.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): no C header declares it */
int __cxa_atexit(void (*function)(void*), void* argument, void* handle);

_Atomic unsigned long long unloads;

/* Never freed, since the C library may still have it under a word that was no handle. */
typedef struct Watch {
  uintptr_t library; /* where it begins */
  _Atomic bool has_ended;
  struct Watch* next;
} Watch;

static Watch* watches; /* under lock_objects() */

static void end_watch(void* watch) {
  ((Watch*)watch)->has_ended = true;
  ++unloads;
}

static bool is_watched(const Object* object) {
  lock_objects();
  Watch** link = &watches;
  while (*link != NULL && ((*link)->has_ended || (*link)->library != object->begin)) {
    if ((*link)->has_ended) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
  const bool is_found = *link != NULL;
  unlock_objects();
  return is_found;
}

/* __dso_handle is hidden, but it is a word of data that holds its own address. The few other such words, like the heads
 * of empty lists, do no harm. */
__attribute__((no_sanitize("address", "thread"))) static bool register_watch(const struct dl_phdr_info* library,
                                                                             void* watch) {
  bool is_registered = false;
  for (int i = 0; i < library->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &library->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) == 0) continue;
    const uintptr_t begin = library->dlpi_addr + segment->p_vaddr, size = sizeof(void*);
    for (uintptr_t at = (begin + size - 1) / size * size; at + size <= begin + segment->p_filesz; at += size) {
      void* word = (void*)at; /* NOLINT(performance-no-int-to-ptr): ELF gives addresses as integers */
      if (*(void* volatile*)word != word) continue;
      if (__cxa_atexit(end_watch, watch, word) != 0) return false;
      is_registered = true;
    }
  }
  return is_registered;
}

/* A dlclose in another thread may have passed the library's __cxa_finalize already. It holds the loader's lock until
 * the count shows that. */
static bool is_unchanged_since(unsigned long long loads) {
  void* program = dlopen(NULL, RTLD_LAZY);
  if (program == NULL || dlclose(program) != 0) return false;
  lock_objects();
  const bool is_unchanged = count_loads() == loads;
  unlock_objects();
  return is_unchanged;
}

static bool start_watch(const Object* object, unsigned long long loads) {
  Watch* watch = imports(object, "__cxa_finalize") ? calloc(1, sizeof *watch) : NULL;
  if (watch == NULL || !visit_object(object, register_watch, watch) || !is_unchanged_since(loads)) return false;
  watch->library = object->begin;
  lock_objects();
  watch->next = watches;
  watches = watch;
  unlock_objects();
  return true;
}

bool watch_library_at(uintptr_t address, unsigned long long loads) {
  Objects objects = list_objects();
  const Object* object = object_at(&objects, (const void*)address); /* NOLINT(performance-no-int-to-ptr) */
  const bool needs_watch = object != NULL && object != objects.at && !is_watched(object);
  const bool is_done = needs_watch ? start_watch(object, loads) : objects.count > 0 && is_unchanged_since(loads);
  free_objects(&objects);
  return is_done;
}

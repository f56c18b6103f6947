/* By the Itanium C++ ABI, which C libraries follow too, a library calls __cxa_finalize(__dso_handle) as it is unloaded.
 * That runs the functions that were registered under this handle. The handle is hidden, but it is a word that holds its
 * own address. A library may have a few other such words, like the heads of empty lists, so all of them are watched. */
#define _GNU_SOURCE
#include "compat/blas/unloads.h"

#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#include "compat/blas/objects.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): no C header declares it */
int __cxa_atexit(void (*function)(void*), void* argument, void* handle);

_Atomic unsigned long long unloads;

/* The words under which end_watch() is registered now. A word that is no handle keeps its slot until exit. */
enum { kMaxWatched = 1024 };
static void* _Atomic watched[kMaxWatched];
static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

/* Forking during __cxa_atexit would leave its lock held in the child, which would hang in exit(). The wait is limited,
 * since this process may itself have inherited that lock, or another thread may hold it until this fork has ended. */
static void before_fork(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  ++deadline.tv_sec;
  pthread_mutex_timedlock(&mutex, &deadline);
}

static void in_parent(void) { pthread_mutex_unlock(&mutex); }
static void in_child(void) { mutex = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP; }

__attribute__((constructor)) static void guard_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }

static void end_watch(void* slot) {
  *(void* _Atomic*)slot = NULL;
  ++unloads;
}

static bool watch_handle(void* handle) {
  void* _Atomic* free_slot = NULL;
  for (size_t i = 0; i < kMaxWatched; ++i) {
    if (watched[i] == handle) return true;
    if (watched[i] == NULL) free_slot = &watched[i];
  }
  if (free_slot == NULL) return false;
  *free_slot = handle;
  if (__cxa_atexit(end_watch, (void*)free_slot, handle) == 0) return true;
  *free_slot = NULL;
  return false;
}

static bool watch(const Object* object) {
  SelfPointers words;
  if (!imports(object, "__cxa_finalize") || !find_self_pointers(object, &words)) return false;
  bool is_watched = words.count > 0;
  pthread_mutex_lock(&mutex);
  for (size_t i = 0; i < words.count; ++i) is_watched = is_watched && watch_handle(words.at[i]);
  pthread_mutex_unlock(&mutex);
  return is_watched;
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

bool watch_libraries_at(const void* const* addresses, size_t count, unsigned long long loads) {
  Objects objects = list_objects();
  bool is_watched = objects.count > 0;
  for (size_t i = 0; i < count && is_watched; ++i) {
    const Object* object = object_at(&objects, addresses[i]);
    is_watched = object == NULL || object == objects.at || watch(object);
  }
  free_objects(&objects);
  return is_watched && is_unchanged_since(loads);
}

#define _GNU_SOURCE
#include "compat/blas/busy_sites.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "compat/loading/stack.h"

BusySite* _Atomic busy_sites[kSlots + kBusyProbes];

static bool is_same(const CallSite* one, const CallSite* other) {
  return one->symbol == other->symbol && one->return_address == other->return_address &&
         one->found.binding.routine == other->found.binding.routine &&
         one->found.binding.dcopy == other->found.binding.dcopy;
}

static bool watch_libraries_of(const CallSite* site, unsigned long long loads) {
  return watch_library_at((uintptr_t)site->return_address, loads) && watch_library_at(site->found.importer, loads) &&
         watch_library_at((uintptr_t)site->found.binding.routine, loads) &&
         watch_library_at((uintptr_t)site->found.binding.dcopy, loads);
}

static void* enter(void* argument) {
  BusySite* busy = argument;
  const CallSite* site = &busy->site;
  busy->unloads = unloads;
  const bool is_watched = watch_libraries_of(site, busy->loads);
  const size_t first = first_slot(site->symbol, site->return_address);
  for (size_t slot = first; is_watched && slot < first + kBusyProbes; ++slot) {
    BusySite* earlier = NULL;
    if (atomic_compare_exchange_strong(&busy_sites[slot], &earlier, busy)) return NULL;
    if (!is_same(&earlier->site, site)) continue;
    earlier->unloads = busy->unloads;
    break;
  }
  free(busy);
  return NULL;
}

/* On a thread of its own, since the caller may be part of a constructor or destructor that holds the loader's lock. */
static void start_entering(void* argument) {
  BusySite* busy = malloc(sizeof *busy);
  if (busy == NULL) return;
  *busy = *(const BusySite*)argument;
  sigset_t all, callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthread_t thread;
  if (pthread_create(&thread, NULL, enter, busy) == 0) {
    pthread_detach(thread);
  } else {
    free(busy);
  }
  pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

void add_busy_site(const CallSite* site, unsigned long long loads) {
  run_on_large_stack(start_entering, &(BusySite){.site = *site, .loads = loads});
}

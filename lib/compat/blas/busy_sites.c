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

/* Another thread may be reading the entry that is replaced, so that is not freed. */
static bool take_slot(BusySite* _Atomic* slot, BusySite* busy) {
  BusySite* earlier = *slot;
  if (earlier != NULL && is_same(&earlier->site, &busy->site)) {
    earlier->unloads = busy->unloads;
    free(busy);
    return true;
  }
  return (earlier == NULL || earlier->unloads < busy->unloads) && atomic_compare_exchange_strong(slot, &earlier, busy);
}

static void* enter(void* argument) {
  BusySite* busy = argument;
  const CallSite* site = &busy->site;
  const void* const used[] = {site->return_address, site->found.binding.routine, site->found.binding.dcopy};
  busy->unloads = unloads;
  const bool is_watched = watch_libraries_at(used, sizeof used / sizeof *used, busy->loads);
  const size_t first = first_slot(site->symbol, site->return_address);
  for (size_t slot = first; is_watched && slot < first + kBusyProbes; ++slot) {
    if (take_slot(&busy_sites[slot], busy)) return NULL;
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

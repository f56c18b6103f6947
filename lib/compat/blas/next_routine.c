#define _GNU_SOURCE
#include "compat/blas/next_routine.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "compat/blas/objects.h"
#include "compat/loading/stack.h"

typedef struct {
  const Symbol* symbol; /* null in a free slot */
  const void* return_address;
  Binding binding;
  unsigned calls;
} CallSite;

/* A hash table under lock_objects(). It is emptied when a library comes or goes, or when it is half full. */
enum { kSlotBits = 12, kSlots = 1 << kSlotBits };
static CallSite sites[kSlots];
static size_t site_count;
static unsigned long long known_loads;

static void drop_stale_sites(void) {
  const unsigned long long loads = count_loads();
  if (loads == known_loads && site_count < kSlots / 2) return;
  if (site_count > 0) memset(sites, 0, sizeof sites);
  site_count = 0;
  known_loads = loads;
}

static size_t first_slot(const Symbol* symbol, const void* return_address) {
  return ((uintptr_t)return_address + (uintptr_t)symbol) * 0x9E3779B97F4A7C15U >> (64 - kSlotBits);
}

static CallSite* slot_for(const Symbol* symbol, const void* return_address) {
  size_t slot = first_slot(symbol, return_address);
  while (sites[slot].symbol != NULL && (sites[slot].symbol != symbol || sites[slot].return_address != return_address))
    slot = (slot + 1) % kSlots;
  return &sites[slot];
}

typedef struct {
  CallSite site;
  bool is_final;
} Lookup;

static void look_up(void* argument) {
  Lookup* lookup = argument;
  lookup->site.binding = find_binding(lookup->site.symbol, lookup->site.return_address, &lookup->is_final);
}

static Binding find_and_remember(Symbol* symbol, const void* return_address, unsigned long long loads) {
  Lookup lookup = {.site = {.symbol = symbol, .return_address = return_address}};
  run_on_large_stack(look_up, &lookup);
  if (lookup.is_final) {
    symbol->dcopy = lookup.site.binding.dcopy;
    symbol->routine = lookup.site.binding.routine;
    return lookup.site.binding;
  }
  lock_objects();
  drop_stale_sites();
  if (known_loads == loads) {
    *slot_for(symbol, return_address) = lookup.site;
    ++site_count;
  }
  unlock_objects();
  return lookup.site.binding;
}

/* Threads that make many small calls would queue at our lock and the loader's. So a busy site gets an entry that is
 * never changed, and is read without them. */
enum { kBusyCalls = 1000, kBusyProbes = 8 };
static const CallSite* _Atomic busy_sites[kSlots + kBusyProbes];

static void* keep_busy_site(void* argument) {
  CallSite* site = argument;
  site->binding = lasting_binding(site->symbol, site->return_address);
  const size_t first = first_slot(site->symbol, site->return_address);
  for (size_t slot = first; site->binding.routine != NULL && slot < first + kBusyProbes; ++slot) {
    const CallSite* none = NULL;
    if (atomic_compare_exchange_strong(&busy_sites[slot], &none, site)) return NULL;
  }
  free(site);
  return NULL;
}

/* On a thread of its own, since the caller may be part of a constructor or destructor that holds the loader's lock. */
static void start_keeping(void* argument) {
  CallSite* site = malloc(sizeof *site);
  if (site == NULL) return;
  *site = *(const CallSite*)argument;
  sigset_t all, callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthread_t thread;
  if (pthread_create(&thread, NULL, keep_busy_site, site) == 0) {
    pthread_detach(thread);
  } else {
    free(site);
  }
  pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

__attribute__((noinline)) static Binding find_under_lock(Symbol* symbol, const void* return_address) {
  lock_objects();
  drop_stale_sites();
  CallSite* slot = slot_for(symbol, return_address);
  if (slot->symbol != NULL) ++slot->calls;
  CallSite site = *slot;
  const unsigned long long loads = known_loads;
  unlock_objects();
  if (site.symbol == NULL) return find_and_remember(symbol, return_address, loads);
  if (site.calls == kBusyCalls) run_on_large_stack(start_keeping, &site);
  return site.binding;
}

Binding next_routine(Symbol* symbol, const void* return_address) {
  void* routine = symbol->routine;
  if (routine != NULL) return (Binding){routine, symbol->dcopy};
  const size_t first = first_slot(symbol, return_address);
  for (size_t slot = first; slot < first + kBusyProbes; ++slot) {
    const CallSite* busy = busy_sites[slot];
    if (busy == NULL) break;
    if (busy->symbol == symbol && busy->return_address == return_address) return busy->binding;
  }
  return find_under_lock(symbol, return_address);
}

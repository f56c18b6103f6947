#define _GNU_SOURCE
#include "compat/blas/next_routine.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "compat/blas/holding.h"
#include "compat/blas/objects.h"
#include "compat/loading/stack.h"

typedef struct {
  const Symbol* symbol; /* null in a free slot */
  const void* return_address;
  Binding binding;
  Validity validity;
  unsigned calls;
} CallSite;

/* Grows when a library comes or goes, or loses our reference. Only under lock_objects(). */
static unsigned long long count_changes(void) { return count_loads() + releases; }

/* A hash table under lock_objects(). It is emptied after each such change, and when it is half full. */
enum { kSlotBits = 12, kSlots = 1 << kSlotBits };
static CallSite sites[kSlots];
static size_t site_count;
static unsigned long long known_changes;

static void drop_stale_sites(void) {
  const unsigned long long changes = count_changes();
  if (changes == known_changes && site_count < kSlots / 2) return;
  if (site_count > 0) memset(sites, 0, sizeof sites);
  site_count = 0;
  known_changes = changes;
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

static void look_up(void* argument) {
  CallSite* site = argument;
  site->binding = find_binding(site->symbol, site->return_address, &site->validity);
}

static Binding find_and_remember(Symbol* symbol, const void* return_address, unsigned long long changes) {
  CallSite site = {.symbol = symbol, .return_address = return_address};
  run_on_large_stack(look_up, &site);
  if (site.validity == kHoldsForAllCallers) {
    symbol->dcopy = site.binding.dcopy;
    symbol->routine = site.binding.routine;
    return site.binding;
  }
  lock_objects();
  drop_stale_sites();
  if (known_changes == changes) {
    *slot_for(symbol, return_address) = site;
    ++site_count;
  }
  unlock_objects();
  return site.binding;
}

/* Threads that make many small calls would queue at our lock and the loader's. So a busy site gets an entry that is
 * never freed, and is read without them for as long as we hold its libraries. */
typedef struct {
  CallSite site;
  unsigned long long changes;          /* when the site became busy */
  _Atomic unsigned long long releases; /* the entry counts while there have been this many */
} BusySite;

enum { kBusyCalls = 1000, kBusyProbes = 8 };
static BusySite* _Atomic busy_sites[kSlots + kBusyProbes];

static bool is_same(const CallSite* one, const CallSite* other) {
  return one->symbol == other->symbol && one->return_address == other->return_address &&
         one->binding.routine == other->binding.routine && one->binding.dcopy == other->binding.dcopy;
}

/* After a change, the addresses may be those of other libraries. */
static bool hold_libraries_of(BusySite* busy) {
  const CallSite* site = &busy->site;
  busy->releases = releases;
  if (!hold_library_at(site->return_address) || !hold_library_at(site->binding.routine) ||
      !hold_library_at(site->binding.dcopy))
    return false;
  lock_objects();
  const bool is_unchanged = count_changes() == busy->changes;
  unlock_objects();
  return is_unchanged;
}

static void* keep_busy_site(void* argument) {
  BusySite* busy = argument;
  const CallSite* site = &busy->site;
  const bool is_held = hold_libraries_of(busy);
  const size_t first = first_slot(site->symbol, site->return_address);
  for (size_t slot = first; is_held && slot < first + kBusyProbes; ++slot) {
    BusySite* earlier = NULL;
    if (atomic_compare_exchange_strong(&busy_sites[slot], &earlier, busy)) return NULL;
    if (!is_same(&earlier->site, site)) continue;
    earlier->releases = busy->releases;
    break;
  }
  free(busy);
  return NULL;
}

/* On a thread of its own, since the caller may be part of a constructor or destructor that holds the loader's lock. */
static void start_keeping(void* argument) {
  BusySite* busy = malloc(sizeof *busy);
  if (busy == NULL) return;
  *busy = *(const BusySite*)argument;
  sigset_t all, callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthread_t thread;
  if (pthread_create(&thread, NULL, keep_busy_site, busy) == 0) {
    pthread_detach(thread);
  } else {
    free(busy);
  }
  pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

__attribute__((noinline)) static Binding find_under_lock(Symbol* symbol, const void* return_address) {
  lock_objects();
  drop_stale_sites();
  CallSite* slot = slot_for(symbol, return_address);
  if (slot->symbol != NULL) ++slot->calls;
  const CallSite site = *slot;
  const unsigned long long changes = known_changes;
  unlock_objects();
  if (site.symbol == NULL) return find_and_remember(symbol, return_address, changes);
  if (site.calls == kBusyCalls && site.validity == kHoldsUntilAnUnload)
    run_on_large_stack(start_keeping, &(BusySite){.site = site, .changes = changes});
  return site.binding;
}

Binding next_routine(Symbol* symbol, const void* return_address) {
  void* routine = symbol->routine;
  if (routine != NULL) return (Binding){routine, symbol->dcopy};
  const size_t first = first_slot(symbol, return_address);
  for (size_t slot = first; slot < first + kBusyProbes; ++slot) {
    const BusySite* busy = busy_sites[slot];
    if (busy == NULL) break;
    if (busy->site.symbol == symbol && busy->site.return_address == return_address && busy->releases == releases)
      return busy->site.binding;
  }
  return find_under_lock(symbol, return_address);
}

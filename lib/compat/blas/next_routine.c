#define _GNU_SOURCE
#include "compat/blas/next_routine.h"

#include <string.h>

#include "compat/blas/objects.h"
#include "compat/loading/stack.h"

enum { kBusyCalls = 1000 };

typedef struct {
  CallSite site; /* without a symbol in a free slot */
  uint64_t calls, busy_from;
} Slot;

/* A hash table under lock_objects(). It is emptied when a library comes or goes, and when it is half full. */
static Slot slots[kSlots];
static size_t site_count;
static unsigned long long known_loads;

static void drop_stale_sites(void) {
  const unsigned long long loads = count_loads();
  if (loads == known_loads && site_count < kSlots / 2) return;
  if (site_count > 0) memset(slots, 0, sizeof slots);
  site_count = 0;
  known_loads = loads;
}

static Slot* slot_for(const Symbol* symbol, const void* return_address) {
  for (size_t slot = first_slot(symbol, return_address);; slot = (slot + 1) % kSlots) {
    const CallSite* site = &slots[slot].site;
    if (site->symbol == NULL || (site->symbol == symbol && site->return_address == return_address)) return &slots[slot];
  }
}

static void look_up(void* argument) {
  CallSite* site = argument;
  site->found = find_binding(site->symbol, site->return_address);
}

static Binding find_and_remember(Symbol* symbol, const void* return_address, unsigned long long loads) {
  CallSite site = {.symbol = symbol, .return_address = return_address};
  run_on_large_stack(look_up, &site);
  const Binding binding = site.found.binding;
  if (site.found.validity == kHoldsForAllCallers) {
    symbol->dcopy = binding.dcopy;
    symbol->routine = binding.routine;
    return binding;
  }
  lock_objects();
  drop_stale_sites();
  if (known_loads == loads) {
    *slot_for(symbol, return_address) = (Slot){.site = site, .busy_from = kBusyCalls};
    ++site_count;
  }
  unlock_objects();
  return binding;
}

static Binding find_under_lock(Symbol* symbol, const void* return_address) {
  lock_objects();
  drop_stale_sites();
  Slot* slot = slot_for(symbol, return_address);
  const CallSite site = slot->site;
  const bool has_become_busy = site.symbol != NULL && ++slot->calls == slot->busy_from;
  if (has_become_busy) slot->busy_from *= 2; /* the entry may not come about, as in a child that is forked just now */
  const unsigned long long loads = known_loads;
  unlock_objects();
  if (site.symbol == NULL) return find_and_remember(symbol, return_address, loads);
  if (has_become_busy && site.found.validity == kHoldsUntilAnUnload) add_busy_site(&site, loads);
  return site.found.binding;
}

Binding next_routine(Symbol* symbol, const void* return_address) {
  void* routine = symbol->routine;
  if (routine != NULL) return (Binding){routine, symbol->dcopy};
  const Binding* busy = busy_binding(symbol, return_address);
  return busy != NULL ? *busy : find_under_lock(symbol, return_address);
}

#define _GNU_SOURCE
#include "compat/blas/next_routine.h"

#include <string.h>

#include "compat/blas/objects.h"
#include "compat/loading/stack.h"

typedef struct {
  const Symbol* symbol; /* null in a free slot */
  const void* return_address;
  Binding binding;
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

static CallSite* slot_for(const Symbol* symbol, const void* return_address) {
  size_t slot = (uintptr_t)return_address * 0x9E3779B97F4A7C15U >> (64 - kSlotBits);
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

Binding next_routine(Symbol* symbol, const void* return_address) {
  void* routine = symbol->routine;
  if (routine != NULL) return (Binding){routine, symbol->dcopy};
  lock_objects();
  drop_stale_sites();
  const CallSite site = *slot_for(symbol, return_address);
  const unsigned long long loads = known_loads;
  unlock_objects();
  return site.symbol != NULL ? site.binding : find_and_remember(symbol, return_address, loads);
}

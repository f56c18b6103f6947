/* Threads that make many small calls would queue at our lock and the loader's. So a busy call site gets an entry that
 * is never freed, and is read without them until one of the watched libraries is unloaded. */
#ifndef XS_COMPAT_BLAS_BUSY_SITES_H
#define XS_COMPAT_BLAS_BUSY_SITES_H

#include <stddef.h>

#include "compat/blas/binding.h"
#include "compat/blas/unloads.h"

typedef struct {
  const Symbol* symbol;
  const void* return_address;
  Lookup found;
} CallSite;

typedef struct {
  _Atomic unsigned long long unloads; /* the entry counts while there have been this many */
  CallSite site;
  unsigned long long loads; /* count_loads() when the site was looked up */
} BusySite;

enum { kSlotBits = 12, kSlots = 1 << kSlotBits, kBusyProbes = 8 };
extern BusySite* _Atomic busy_sites[kSlots + kBusyProbes];

static inline size_t first_slot(const Symbol* symbol, const void* return_address) {
  return ((uintptr_t)return_address + (uintptr_t)symbol) * 0x9E3779B97F4A7C15U >> (64 - kSlotBits);
}

/* Null if the site has no entry that counts. */
static inline const Binding* busy_binding(const Symbol* symbol, const void* return_address) {
  const size_t first = first_slot(symbol, return_address);
  for (size_t slot = first; slot < first + kBusyProbes; ++slot) {
    const BusySite* busy = busy_sites[slot];
    if (busy == NULL) break;
    if (busy->site.symbol == symbol && busy->site.return_address == return_address && busy->unloads == unloads)
      return &busy->site.found.binding;
  }
  return NULL;
}

/* Returns at once. The entry appears a little later, or not at all. */
void add_busy_site(const CallSite* site, unsigned long long loads);

#endif

#define _GNU_SOURCE
#include "compat/loading/stack.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { kGuardBytes = 64 << 10, kStackBytes = 1 << 20 };

typedef struct {
  char guard[kGuardBytes], stack[kStackBytes];
  ucontext_t caller, callee;
  void (*body)(void*);
  void* argument;
  volatile bool has_run;
} Mapping;

/* makecontext passes only ints. */
static void enter(unsigned high, unsigned low) {
  Mapping* mapping = (Mapping*)(uintptr_t)((uint64_t)high << 32 | low); /* NOLINT(performance-no-int-to-ptr) */
  mapping->body(mapping->argument);
  mapping->has_run = true;
}

/* Not with swapcontext, about which AddressSanitizer warns. A context holds the floating-point environment too. */
static void switch_to(Mapping* mapping) {
  const uint64_t address = (uintptr_t)mapping;
  if (mprotect(mapping->guard, kGuardBytes, PROT_NONE) != 0 || getcontext(&mapping->callee) != 0) return;
  mapping->callee.uc_stack = (stack_t){.ss_sp = mapping->stack, .ss_size = kStackBytes};
  mapping->callee.uc_link = &mapping->caller;
  makecontext(&mapping->callee, (void (*)(void))enter, 2, (unsigned)(address >> 32), (unsigned)address);
  if (getcontext(&mapping->caller) == 0 && !mapping->has_run) setcontext(&mapping->callee);
}

void run_on_large_stack(void (*body)(void*), void* argument) {
  const int callers_errno = errno;
  bool has_run = false;
  Mapping* mapping =
      mmap(NULL, sizeof *mapping, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (mapping != MAP_FAILED) {
    mapping->body = body;
    mapping->argument = argument;
    switch_to(mapping);
    has_run = mapping->has_run;
    munmap(mapping, sizeof *mapping);
  }
  if (!has_run) body(argument);
  errno = callers_errno;
}

#define _GNU_SOURCE
#include "compat/blas/call_site.h"

#include <string.h>

#ifdef __x86_64__

/* For an instruction whose last four bytes are a distance from its `end`. */
static const uint8_t* target_of(const uint8_t* end) {
  int32_t distance = 0;
  memcpy(&distance, end - sizeof distance, sizeof distance);
  return end + distance;
}

static bool is_table_slot(const Import* import, void* slot) {
  return import->slot == *(const void**)slot &&
         (import->type == R_X86_64_JUMP_SLOT || import->type == R_X86_64_GLOB_DAT);
}

/* Only from the global offset table: a variable may point elsewhere at the next call. */
static const void* function_in(const Object* object, const void* slot) {
  return any_import(&object->info, is_table_slot, &slot) ? read_slot(slot) : NULL;
}

const void* function_called_before(const Object* object, const void* return_address) {
  static const uint8_t kCall = 0xE8, kCallThroughSlot[] = {0xFF, 0x15}, kJumpThroughSlot[] = {0xFF, 0x25},
                       kEndbr64[] = {0xF3, 0x0F, 0x1E, 0xFA}, kBnd = 0xF2;
  const uint8_t* end = return_address;
  if (!is_readable(&object->info, end - 6, 6)) return NULL;
  if (memcmp(end - 6, kCallThroughSlot, 2) == 0) return function_in(object, target_of(end));
  if (end[-5] != kCall) return NULL;
  const uint8_t* stub = target_of(end);
  if (!is_readable(&object->info, stub, sizeof kEndbr64 + 1 + 6)) return NULL;
  if (memcmp(stub, kEndbr64, sizeof kEndbr64) == 0) stub += sizeof kEndbr64;
  if (*stub == kBnd) ++stub;
  return memcmp(stub, kJumpThroughSlot, 2) == 0 ? function_in(object, target_of(stub + 6)) : NULL;
}

#else

const void* function_called_before(const Object* object, const void* return_address) {
  (void)object, (void)return_address;
  return NULL;
}

#endif

/* The symbols and relocations of one loaded object. It must stay loaded during each call. */
#ifndef XS_COMPAT_BLAS_ELF_TABLES_H
#define XS_COMPAT_BLAS_ELF_TABLES_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct dl_phdr_info Info;

const ElfW(Dyn) * dynamic_section(const Info* info);
/* Of the dynamic section's entry with that tag. The value is 0 if there is none. */
uintptr_t value_of(const Info* info, long tag);
const void* table_of(const Info* info, long tag);

typedef struct {
  void* address;    /* null if the object does not export the name */
  bool is_callable; /* not so for an indirect function or in a filter library, where only dlsym finds the code */
} Definition;
/* Unlike dlopen and dlsym, this runs no constructor and takes no lock. */
Definition definition_in(const Info* info, const char* name);

/* A relocation of a named symbol. A library's calls of its own functions count. */
typedef struct {
  const char* name;
  void* slot; /* in the global offset table or in the data */
  uint32_t type;
  bool may_be_lazy; /* the loader may leave it until the first call */
} Import;
/* Stops at the first that is wanted. */
bool any_import(const Info* info, bool (*is_wanted)(const Import* import, void* argument), void* argument);

/* Whether the loader is yet to bind it. Until then, the slot points to the object's own stub. */
bool is_unbound(const Info* info, const Import* import);

void* read_slot(const void* slot);
/* Also where the loader has made it read-only. It leaves a slot that is misaligned or among code. */
void write_slot(const Info* info, void* slot, void* value);
bool is_readable(const Info* info, const void* address, size_t bytes);

/* Words of an object's data that the loader has set to their own address. */
typedef struct {
  void* at[16];
  size_t count;
} SelfPointers;
/* False if they do not fit or cannot be read. */
bool list_self_pointers(const Info* info, SelfPointers* words);

#endif

/* The program and the shared libraries that are loaded, as the dynamic loader sees them. */
#ifndef XS_COMPAT_BLAS_OBJECTS_H
#define XS_COMPAT_BLAS_OBJECTS_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  struct dl_phdr_info info; /* what it points to goes when the object is unloaded */
  uintptr_t begin, end;
  char *path, *soname;
  char* needed; /* the names of its dependencies, each with its null */
  size_t needed_bytes;
} Object;

/* A copy of the loader's list, in the order of loading. The main program is the first. */
typedef struct {
  Object* at;
  size_t count;
} Objects;

/* Empty if memory runs out. */
Objects list_objects(void);
void free_objects(Objects* objects);

/* Null if there is none. */
const Object* object_at(const Objects* objects, const void* address);
/* The program, or the library whose dlopen brought `object` in. */
const Object* root_of(const Objects* objects, const Object* object);
/* `root` and all that it depends on, in the order in which symbols are looked up. It ends with a null, and is to be
 * freed; null if memory runs out. */
const Object** scope_of(const Objects* objects, const Object* root);

/* Whether the loader resolves `name` for the object. A library's calls of its own functions count. */
bool imports(const Object* object, const char* name);
/* Words of an object's data that the loader has set to their own address. */
typedef struct {
  void* at[16];
  size_t count;
} SelfPointers;
/* False if they do not fit or cannot be read, or if the object has gone. */
bool find_self_pointers(const Object* object, SelfPointers* words);

/* For an object that cannot be unloaded meanwhile. */
bool is_readable(const Object* object, const void* address, size_t bytes);
const ElfW(Rela) * relocation_at(const Object* object, const void* address);

/* Blocks fork(), whose child would inherit dl_iterate_phdr's lock in the locked state. Do not call dlopen or dlsym
 * while holding it. */
void lock_objects(void);
void unlock_objects(void);
/* Grows whenever an object is loaded or unloaded. Only under the lock. */
unsigned long long count_loads(void);

#endif

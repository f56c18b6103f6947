/* The program and the shared libraries that are loaded, as the dynamic loader sees them. */
#ifndef XS_COMPAT_BLAS_OBJECTS_H
#define XS_COMPAT_BLAS_OBJECTS_H

#include "compat/blas/elf_tables.h"

typedef struct {
  Info info; /* what it points to goes when the object is unloaded */
  uintptr_t begin, end;
  char *path, *soname;
  bool has_soname; /* or else `soname` is the file's name */
  char* needed;    /* the names of its dependencies, each with its null */
  size_t needed_bytes;
} Object;

/* A copy of the loader's list, in the order of loading. The main program is the first. */
typedef struct {
  Object* at;
  size_t count;
} Objects;

/* Empty if memory runs out. */
Objects list_objects(void);
/* The same inside dlopen, where the list cannot change, and waiting for lock_objects() could deadlock with fork(). */
Objects list_objects_while_loading(void);
void free_objects(Objects* objects);

/* Null if there is none. */
const Object* object_at(const Objects* objects, const void* address);
/* The program, or the library whose dlopen brought `object` in. */
const Object* root_of(const Objects* objects, const Object* object);
/* The same, where that cannot be before `first`. In doubt, it gives too early an object. */
const Object* root_since(const Object* first, const Object* object);
/* `root` and all that it depends on, in the order in which symbols are looked up. It ends with a null, and is to be
 * freed; null if memory runs out. A dependency that cannot be identified is left out. */
const Object** scope_of(const Objects* objects, const Object* root);
/* The same, but it ends before such a dependency. */
const Object** certain_scope_of(const Objects* objects, const Object* root);
bool is_in_scope(const Objects* objects, const Object* root, const Object* object);
/* How many were loaded with the program, preloaded libraries included. These come first, and are never unloaded. */
size_t count_initial_objects(const Objects* objects);

/* The next three are false if another thread has unloaded the object. */
bool imports(const Object* object, const char* name);
bool find_self_pointers(const Object* object, SelfPointers* words);
/* Calls `visitor` while the object cannot be unloaded. */
bool visit_object(const Object* object, bool (*visitor)(const Info* info, void* argument), void* argument);

/* Blocks fork(), whose child would inherit dl_iterate_phdr's lock in the locked state. Do not call dlopen or dlsym
 * while holding it. */
void lock_objects(void);
void unlock_objects(void);
/* Grows whenever an object is loaded or unloaded. Only under the lock. */
unsigned long long count_loads(void);
/* The same without the unloads. Only inside dlopen, or as the program starts. */
unsigned long long count_additions(void);

#endif

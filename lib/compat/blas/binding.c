#define _GNU_SOURCE
#include "compat/blas/binding.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "compat/blas/call_site.h"
#include "compat/blas/objects.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void*) == 8,
               "the first four bytes of a 64-bit integer must be its low half");

/* Calls dcopy with a count that is 1 as a 32-bit integer and negative as a 64-bit one, and sees whether it copies. */
int integer_bits_of(Binding binding) {
  if (binding.dcopy == NULL) return 0;
  const int64_t count = 1 - ((int64_t)1 << 32), step = 1, from = 1;
  int64_t to = 0;
  ((void (*)(const void*, const void*, const void*, void*, const void*))binding.dcopy)(&count, &from, &step, &to,
                                                                                       &step);
  return to != 0 ? 32 : 64;
}

typedef struct {
  Objects objects;
  const Object* ours;
  const Symbol* symbol;
  void* global; /* the next definition in the global scope */
} Search;

/* Looks in the library and its dependencies, or with a null path in the global scope. It holds no reference. */
static void* look_up(const char* path, const char* name) {
  void* handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == NULL) return NULL;
  void* address = dlsym(handle, name);
  dlclose(handle);
  return address;
}

static void* definition_under(const Search* search, const Object* object) {
  void* address = object != search->objects.at ? look_up(object->path, search->symbol->name) : NULL;
  return object_at(&search->objects, address) != search->ours ? address : NULL;
}

/* A lookup in `root` is enough, unless `root` links this library ahead of its BLAS and so finds us. */
static void* definition_in_scope(const Search* search, const Object* root) {
  if (root == search->objects.at || look_up(root->path, search->symbol->name) == NULL) return NULL;
  const Object** scope = scope_of(&search->objects, root);
  void* address = NULL;
  for (size_t i = 0; scope != NULL && scope[i] != NULL && address == NULL; ++i)
    address = definition_under(search, scope[i]);
  free(scope);
  return address;
}

static Binding binding_to(const Search* search, void* routine) {
  if (routine == NULL) return (Binding){NULL, NULL};
  const Object* blas = object_at(&search->objects, routine);
  void* dcopy = blas != NULL ? look_up(blas->path, search->symbol->dcopy_name) : NULL;
  /* A profiler may stand in for some routines of the global BLAS. */
  if (dcopy == NULL && routine == search->global) dcopy = dlsym(RTLD_NEXT, search->symbol->dcopy_name);
  return (Binding){routine, dcopy};
}

/* The global scope comes first, unless its BLAS arrived after the caller had been bound. */
static Binding binding_of(const Search* search, const Object* caller) {
  const Objects* objects = &search->objects;
  void* local = definition_in_scope(search, root_of(objects, caller));
  const Object *global_blas = object_at(objects, search->global), *local_blas = object_at(objects, local);
  const bool is_local = global_blas == NULL || (local_blas != NULL && local_blas < global_blas && caller < global_blas);
  return binding_to(search, is_local ? local : search->global);
}

static bool has_usual_integers(const Search* search, Binding binding) {
  const int bits = integer_bits_of(binding);
  return binding.routine != NULL && (bits == 0 || bits == search->symbol->usual_bits);
}

/* After a tail call from a function that was called through a pointer, any importer may be the caller. A BLAS with
 * 32-bit integers is preferred, since it reads the low halves of 64-bit ones, while the reverse reads rubbish. */
static const Object* likeliest_importer(const Search* search) {
  const Object* first = NULL;
  for (size_t i = 0; i < search->objects.count; ++i) {
    const Object* object = &search->objects.at[i];
    if (!imports(object, search->symbol->name)) continue;
    const Binding binding = binding_of(search, object);
    if (has_usual_integers(search, binding)) return object;
    if (first == NULL && binding.routine != NULL) first = object;
  }
  return first;
}

/* For a caller that has this library as its only BLAS, and so has the integers that the name implies. */
static Binding any_binding(const Search* search) {
  if (search->global != NULL) return binding_to(search, search->global);
  for (size_t i = 0; i < search->objects.count; ++i) {
    const Binding binding = binding_to(search, definition_under(search, &search->objects.at[i]));
    if (has_usual_integers(search, binding)) return binding;
  }
  void* library = dlopen(search->symbol->library, RTLD_LAZY);
  if (library == NULL) return (Binding){NULL, NULL};
  const Binding binding = {dlsym(library, search->symbol->name), dlsym(library, search->symbol->dcopy_name)};
  const bool is_ours = search->ours != NULL && object_at(&search->objects, binding.routine) == search->ours;
  if (!is_ours && has_usual_integers(search, binding)) return binding;
  dlclose(library);
  return (Binding){NULL, NULL};
}

/* The library that made the call, perhaps as a tail call. Null if that cannot be told. */
static const Object* importer_at(const Search* search, const void* return_address) {
  const Object* site = object_at(&search->objects, return_address);
  const Object* called =
      site != NULL ? object_at(&search->objects, function_called_before(site, return_address)) : NULL;
  if (called != NULL && imports(called, search->symbol->name)) return called;
  return site != NULL && imports(site, search->symbol->name) ? site : NULL;
}

/* What was loaded with the program, preloaded libraries included, is never unloaded. */
static bool is_loaded_with_program(const Objects* objects, const Object* object) {
  const Object** scope = object != NULL ? scope_of(objects, objects->at) : NULL;
  bool is_early = false;
  for (size_t i = 0; scope != NULL && scope[i] != NULL; ++i) is_early |= object <= scope[i];
  free(scope);
  return is_early;
}

static Search begin_search(const Symbol* symbol) {
  static const char marker = 0;
  Search search = {.objects = list_objects(), .symbol = symbol};
  search.ours = object_at(&search.objects, &marker);
  /* If this library was itself loaded privately, RTLD_NEXT looks in the scope of whoever loaded it first. */
  search.global = look_up(NULL, symbol->name) != NULL ? dlsym(RTLD_NEXT, symbol->name) : NULL;
  return search;
}

static Lookup find_for_caller(const Search* search, const void* return_address) {
  const Object* known = importer_at(search, return_address);
  const Object* importer = known != NULL ? known : likeliest_importer(search);
  Binding binding = importer != NULL ? binding_of(search, importer) : (Binding){NULL, NULL};
  if (binding.routine == NULL) binding = any_binding(search);
  /* An importer that is loaded later must not change a guess. It would, if it had the usual integers and the guess has
   * not, or if it were the first importer and brought its own BLAS. */
  const bool may_last = known != NULL
                            ? binding.routine != NULL
                            : (importer != NULL || search->global != NULL) && has_usual_integers(search, binding);
  const void* in_importer =
      importer != NULL ? (const void*)importer->begin : NULL; /* NOLINT(performance-no-int-to-ptr) */
  return (Lookup){binding, may_last ? kHoldsUntilAnUnload : kHoldsUntilAnyChange, in_importer};
}

Lookup find_binding(const Symbol* symbol, const void* return_address) {
  Search search = begin_search(symbol);
  const Lookup found = is_loaded_with_program(&search.objects, object_at(&search.objects, search.global))
                           ? (Lookup){binding_to(&search, search.global), kHoldsForAllCallers, NULL}
                           : find_for_caller(&search, return_address);
  free_objects(&search.objects);
  dlerror(); /* the program must not find our failed lookups there */
  return found;
}

#define _GNU_SOURCE
#include "compat/blas/binding.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "compat/blas/call_site.h"
#include "compat/blas/entry_points.h"
#include "compat/loading/loader.h"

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

/* Each later dlopen that needs the caller adds its scope to the caller's. */
static void* local_definition(const Search* search, const Object* caller) {
  const Objects* objects = &search->objects;
  const Object* own_root = root_of(objects, caller);
  void* local = definition_in_scope(search, own_root);
  if (local != NULL || own_root == objects->at || !imports(caller, search->symbol->name)) return local;
  for (const Object* root = caller + 1; local == NULL && root != objects->at + objects->count; ++root) {
    if (root_of(objects, root) == root && is_in_scope(objects, root, caller)) local = definition_in_scope(search, root);
  }
  return local;
}

/* The global scope comes first, unless its BLAS arrived after the caller had been bound. */
static Binding binding_of(const Search* search, const Object* caller) {
  const Objects* objects = &search->objects;
  void* local = local_definition(search, caller);
  const Object *global_blas = object_at(objects, search->global), *local_blas = object_at(objects, local);
  const bool is_local = global_blas == NULL || (local_blas != NULL && local_blas < global_blas && caller < global_blas);
  return binding_to(search, is_local ? local : search->global);
}

/* Those that the name implies. They are assumed where the width cannot be told. */
static bool has_usual_integers(const Search* search, Binding binding) {
  const int bits = integer_bits_of(binding);
  return bits == 0 || bits == search->symbol->usual_bits;
}

/* For a caller that has this library as its only BLAS, and so has the integers that the name implies. */
static Binding any_binding(const Search* search) {
  if (search->global != NULL) return binding_to(search, search->global);
  for (size_t i = 0; i < search->objects.count; ++i) {
    const Binding binding = binding_to(search, definition_under(search, &search->objects.at[i]));
    if (binding.routine != NULL && has_usual_integers(search, binding)) return binding;
  }
  void* library = dlopen(search->symbol->library, RTLD_LAZY);
  if (library == NULL) return (Binding){NULL, NULL};
  const Binding binding = {dlsym(library, search->symbol->name), dlsym(library, search->symbol->dcopy_name)};
  const bool is_ours = search->ours != NULL && object_at(&search->objects, binding.routine) == search->ours;
  if (!is_ours && binding.routine != NULL && has_usual_integers(search, binding)) return binding;
  dlclose(library);
  return (Binding){NULL, NULL};
}

typedef struct {
  const char* name;
  const void* exported;
  const Info* importer;
} Entry;

static bool is_shared_import(const Import* import, void* argument) {
  const Entry* entry = argument;
  return strcmp(import->name, entry->name) == 0 &&
         (read_slot(import->slot) == entry->exported || is_unbound(entry->importer, import));
}

static bool has_shared_import(const Info* info, void* entry) {
  ((Entry*)entry)->importer = info;
  return any_import(info, is_shared_import, entry);
}

/* Whether the object's import of the routine leads to our exported entry point. */
static bool shares_entry(const Search* search, const Object* object) {
  if (object == NULL || search->ours == NULL) return false;
  const char* name = search->symbol->name;
  return visit_object(object, has_shared_import,
                      &(Entry){name, definition_in(&search->ours->info, name).address, NULL});
}

static bool has_definition(const Info* info, void* name) {
  return definition_in(info, *(const char**)name).address != NULL;
}

/* Before there was a global BLAS, a module's dlsym would have found the module's own. A BLAS needs no such lookup. */
static bool may_hold_address(const Search* search, const Object* object) {
  const Object* global = object_at(&search->objects, search->global);
  const char* name = search->symbol->name;
  return shares_entry(search, object) || ((global == NULL || object < global) && imports(object, "dlsym") &&
                                          !visit_object(object, has_definition, &name));
}

static bool is_importer(const Search* search, const Object* object) { return imports(object, search->symbol->name); }

typedef struct {
  const Object* object;
  Binding binding;
} Candidate;

static const char* name_of(const Object* object) { return *object->path != '\0' ? object->path : "the program"; }

static void require_same_integers(const Search* search, Candidate one, Candidate other) {
  if (one.object == NULL || other.object == NULL || one.binding.dcopy == other.binding.dcopy ||
      has_usual_integers(search, one.binding) == has_usual_integers(search, other.binding))
    return;
  print_line("libxstream: error: cannot tell whether a call of ", search->symbol->name,
             " through a pointer has 32-bit or 64-bit integers, since ", name_of(one.object), " and ",
             name_of(other.object), " may differ in that; run without libxstream_blas.so", NULL);
  abort();
}

/* Any candidate may be the caller, so their integers must agree. `site` is preferred, and then the first. */
static Candidate guess_caller(const Search* search, const Object* site,
                              bool (*is_candidate)(const Search*, const Object*)) {
  Candidate guess = {NULL, {NULL, NULL}};
  for (const Object* object = search->objects.at; object != search->objects.at + search->objects.count; ++object) {
    if (!is_candidate(search, object)) continue;
    const Candidate candidate = {object, binding_of(search, object)};
    if (candidate.binding.routine == NULL && !shares_entry(search, object)) continue;
    require_same_integers(search, guess, candidate);
    if (guess.object == NULL || object == site) guess = candidate;
  }
  return guess;
}

/* For a call through a pointer, which may be to a function that ends in a tail call. */
static Binding likeliest_binding(const Search* search, const Object* site) {
  const Candidate holder = guess_caller(search, site, may_hold_address);
  if (search->global == NULL) return (holder.object != NULL ? holder : guess_caller(search, site, is_importer)).binding;
  const Candidate global = {object_at(&search->objects, search->global), binding_to(search, search->global)};
  require_same_integers(search, holder, global);
  return (shares_entry(search, site) ? holder : global).binding;
}

/* The library that made the call, perhaps as a tail call. Null if the instruction does not tell. */
static const Object* certain_caller(const Search* search, const Object* site, const void* return_address) {
  const Object* called =
      site != NULL ? object_at(&search->objects, function_called_before(site, return_address)) : NULL;
  if (called == search->ours) return called != NULL ? site : NULL;
  return shares_entry(search, called) ? called : NULL;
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
  const Object* site = object_at(&search->objects, return_address);
  const Object* known = certain_caller(search, site, return_address);
  Binding binding = known != NULL ? binding_of(search, known) : likeliest_binding(search, site);
  if (binding.routine == NULL) binding = any_binding(search);
  /* An importer that is loaded later may change a guess, unless it too will be bound to the global BLAS. */
  const bool may_last = binding.routine != NULL && (known != NULL || binding.routine == search->global);
  return (Lookup){binding, may_last ? kHoldsUntilAnUnload : kHoldsUntilAnyChange};
}

static bool is_own_blas(const Info* info, void* search) { return is_blas_of(((const Search*)search)->symbol, info); }

static Lookup find_in(Search* search, const void* return_address) {
  const Objects* objects = &search->objects;
  const Object *own = object_at(objects, search->symbol->definition), *global = object_at(objects, search->global);
  if (own != NULL && visit_object(own, is_own_blas, search))
    return (Lookup){binding_to(search, definition_under(search, own)), kHoldsUntilAnUnload};
  if (global != NULL && global < objects->at + count_initial_objects(objects))
    return (Lookup){binding_to(search, search->global), kHoldsForAllCallers};
  return find_for_caller(search, return_address);
}

Lookup find_binding(const Symbol* symbol, const void* return_address) {
  Search search = begin_search(symbol);
  const Lookup found = find_in(&search, return_address);
  free_objects(&search.objects);
  dlerror(); /* the program must not find our failed lookups there */
  return found;
}

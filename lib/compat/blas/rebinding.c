/* The loader binds all users of a routine to our one exported symbol. A tail call or a call through a pointer then does
 * not show whose BLAS is meant, or how wide its integers are. So as a library is loaded with a private BLAS, its
 * imports are pointed at entry points that serve only that BLAS. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compat/blas/entry_points.h"

typedef struct {
  const Objects* objects;
  const Object *ours, *importer, *root;
  void *program, *root_handle; /* the second is opened when it is needed */
} Rebinding;

/* Where a library links us ahead of its BLAS, dlsym stops at us, and the names of the dependencies must tell. */
static void* definition_behind_us(const Rebinding* job, const char* name) {
  const Object** scope = certain_scope_of(job->objects, job->root);
  Definition found = {NULL, false};
  for (size_t i = 0; scope != NULL && scope[i] != NULL && found.address == NULL; ++i) {
    if (scope[i] != job->ours) found = definition_in(&scope[i]->info, name);
  }
  free(scope);
  return found.is_callable ? found.address : NULL;
}

/* What the import would be bound to without us. Null if that is in the global scope, whose users share the exported
 * entry point, or if the loader does not bind the import to us. */
static void* private_definition(Rebinding* job, const char* name, const void* exported) {
  const void* global = dlsym(job->program, name);
  if (global != NULL && (global != exported || dlsym(RTLD_NEXT, name) != NULL)) return NULL;
  /* Only the root is opened: for another new library, this would run constructors out of their order. */
  if (job->root_handle == NULL) job->root_handle = dlopen(job->root->path, RTLD_LAZY | RTLD_NOLOAD);
  void* local = job->root_handle != NULL ? dlsym(job->root_handle, name) : NULL;
  return local == exported ? definition_behind_us(job, name) : global != NULL ? local : NULL;
}

/* The root keeps all that was found in its scope. */
static bool keeps_loaded(const Rebinding* job, const Object* user, const Object* library) {
  return library != NULL && (user == job->root || is_in_scope(job->objects, user, library));
}

/* Empty if the BLAS may be unloaded before the importer, or if its dcopy must be looked up later. */
static Binding lasting_binding(const Rebinding* job, const Symbol* symbol, const Object* blas, void* routine) {
  if (!keeps_loaded(job, job->importer, blas)) return (Binding){NULL, NULL};
  const Definition own = definition_in(&blas->info, symbol->dcopy_name);
  if (own.is_callable) return (Binding){routine, own.address};
  void* dcopy = dlsym(job->root_handle, symbol->dcopy_name);
  const Object* below = object_at(job->objects, dcopy);
  return keeps_loaded(job, blas, below) ? (Binding){routine, dcopy} : (Binding){NULL, NULL};
}

static bool rebind_import(const Import* import, void* argument) {
  Rebinding* job = argument;
  const Info* importer = &job->importer->info;
  /* The long names of C++ need not be hashed. */
  const void* exported = *import->name != '_' ? definition_in(&job->ours->info, import->name).address : NULL;
  if (exported == NULL || (read_slot(import->slot) != exported && !is_unbound(importer, import))) return false;
  Routine* routine = routine_named(import->name);
  void* definition = routine != NULL ? private_definition(job, import->name, exported) : NULL;
  const Object* blas = object_at(job->objects, definition);
  if (blas == NULL || definition_in(&blas->info, import->name).address == NULL) return false;
  const Binding lasting = lasting_binding(job, &routine->exported, blas, definition);
  void* entry = private_entry_for(routine, job->objects, blas, lasting);
  /* If all are taken, the right BLAS matters more than the device. */
  if (entry == NULL) entry = lasting.routine;
  if (entry != NULL) write_slot(importer, import->slot, entry);
  return false;
}

static bool is_hook(const Import* import) {
  return !import->may_be_lazy && strcmp(import->name, "__gmon_start__") == 0;
}

static bool is_cleared_hook(const Import* import, void* unused) {
  (void)unused;
  return is_hook(import) && read_slot(import->slot) == NULL;
}

static bool clear_hook(const Import* import, void* info) {
  if (is_hook(import)) write_slot(info, import->slot, NULL);
  return is_hook(import);
}

/* `most` also counts what a failed dlopen has mapped. So each object's slot for __gmon_start__ is cleared, as a mark
 * that goes with it. */
static const Object* claim_new_objects(const Objects* objects, size_t most) {
  Object* first = objects->at + objects->count;
  for (; most > 0 && !any_import(&first[-1].info, is_cleared_hook, NULL); --most) {
    --first;
    any_import(&first->info, clear_hook, &first->info);
  }
  return first;
}

static void rebind_from(const Objects* objects, const Object* first) {
  const Object* ours = object_at(objects, _DYNAMIC);
  void* program = ours != NULL ? dlopen(NULL, RTLD_LAZY) : NULL;
  if (program == NULL) return;
  for (const Object* importer = first; importer != objects->at + objects->count; ++importer) {
    Rebinding job = {objects, ours, importer, root_since(first, importer), program, NULL};
    if (importer != ours) any_import(&importer->info, rebind_import, &job);
    if (job.root_handle != NULL) dlclose(job.root_handle);
  }
  dlclose(program);
  dlerror(); /* the program must not find our failed lookups there */
}

enum { kAtUs = 1, kAtLoader };

static int stop_at_us_or_loader(Info* info, size_t size, void* unused) {
  (void)size, (void)unused;
  if (dynamic_section(info) == _DYNAMIC) return kAtUs;
  return *info->dlpi_name != '\0' && definition_in(info, "_r_debug").address != NULL ? kAtLoader : 0;
}

/* What precedes the loader in its own list came with the program. */
static bool precedes_loader(void) { return dl_iterate_phdr(stop_at_us_or_loader, NULL) == kAtUs; }

/* The C library's start files make each object call this, if it exists, before its constructors. By then, all that one
 * dlopen brings in has been relocated. Intercepting dlopen instead would change whose run path it searches.
 * NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming) */
void __gmon_start__(void) {
  static _Atomic unsigned long long handled;
  const unsigned long long additions = count_additions();
  /* At the program's start there is nothing to do, and its malloc may not be ready. */
  if (handled == 0 && precedes_loader()) handled = additions;
  const unsigned long long unhandled = additions - handled;
  if (unhandled == 0) return;
  const int callers_errno = errno;
  Objects objects = list_objects_while_loading();
  const size_t initial = count_initial_objects(&objects), later = objects.count - initial;
  const Object* caller = object_at(&objects, __builtin_return_address(0));
  /* Only a later object's constructor runs under the loader's lock. */
  if (initial > 0 && caller != NULL && caller >= objects.at + initial) {
    rebind_from(&objects, claim_new_objects(&objects, unhandled < later ? unhandled : later));
    handled = additions;
  } else if (later == 0) {
    handled = additions;
  }
  free_objects(&objects);
  errno = callers_errno;
}

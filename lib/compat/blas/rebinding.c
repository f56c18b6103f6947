/* The loader binds all users of a routine to our one exported symbol. A tail call or a call through a pointer then does
 * not show whose BLAS is meant, or how wide its integers are. So as a library is loaded with a private BLAS, its
 * imports are pointed at entry points that serve only that BLAS. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "compat/blas/entry_points.h"

typedef struct {
  const Objects* objects;
  const Object *ours, *importer;
  void* program; /* a handle */
  /* Listed at the first import of one of our routines: where the loader looks, and what the importer keeps loaded. */
  const Object **scope, **dependencies;
} Rebinding;

/* The first that defines `name`, apart from `skipped`. */
static const Object* first_to_define(const Object** scope, const char* name, const Object* skipped) {
  for (; scope != NULL && *scope != NULL; ++scope) {
    if (*scope != skipped && definition_in(&(*scope)->info, name).address != NULL) return *scope;
  }
  return NULL;
}

/* Until its first call, a lazy slot points to the importer's own stub. */
static bool is_unbound(const Rebinding* job, const Import* import) {
  const void* target = read_slot(import->slot);
  return import->may_be_lazy && object_at(job->objects, target) == job->importer &&
         target != definition_in(&job->importer->info, import->name).address;
}

/* The library that the import would be bound to without us. Null if that is in the global scope, whose users share the
 * exported entry point, or if the loader does not bind the import to us. */
static const Object* private_blas_for(Rebinding* job, const char* name, const void* exported) {
  const void* global = dlsym(job->program, name);
  if (global != NULL && (global != exported || dlsym(RTLD_NEXT, name) != NULL)) return NULL;
  if (job->scope == NULL) job->scope = certain_scope_of(job->objects, root_of(job->objects, job->importer));
  if (global == NULL && first_to_define(job->scope, name, NULL) != job->ours) return NULL;
  return first_to_define(job->scope, name, job->ours);
}

/* Empty if the BLAS may be unloaded before the importer, or if its code must be found with dlsym. */
static Binding lasting_binding(Rebinding* job, const Symbol* symbol, const Object* blas) {
  if (job->dependencies == NULL) job->dependencies = scope_of(job->objects, job->importer);
  const Object** dependency = job->dependencies;
  while (dependency != NULL && *dependency != NULL && *dependency != blas) ++dependency;
  const Definition routine = definition_in(&blas->info, symbol->name);
  if (dependency == NULL || *dependency == NULL || !routine.is_callable) return (Binding){NULL, NULL};
  Definition dcopy = definition_in(&blas->info, symbol->dcopy_name);
  if (dcopy.address == NULL) {
    const Object** scope = certain_scope_of(job->objects, blas);
    const Object* below = first_to_define(scope, symbol->dcopy_name, job->ours);
    if (below != NULL) dcopy = definition_in(&below->info, symbol->dcopy_name);
    free(scope);
  }
  return dcopy.is_callable ? (Binding){routine.address, dcopy.address} : (Binding){NULL, NULL};
}

static bool rebind_import(const Import* import, void* argument) {
  Rebinding* job = argument;
  /* The long names of C++ need not be hashed. */
  const void* exported = *import->name != '_' ? definition_in(&job->ours->info, import->name).address : NULL;
  if (exported == NULL || (read_slot(import->slot) != exported && !is_unbound(job, import))) return false;
  Routine* routine = routine_named(import->name);
  const Object* blas = routine != NULL ? private_blas_for(job, import->name, exported) : NULL;
  if (blas == NULL) return false;
  const Binding lasting = lasting_binding(job, &routine->exported, blas);
  void* entry = private_entry_for(routine, job->objects, blas, lasting);
  /* If all are taken, the right BLAS matters more than the device. */
  if (entry == NULL) entry = lasting.routine;
  if (entry != NULL) write_slot(&job->importer->info, import->slot, entry);
  return false;
}

static void rebind_last(const Objects* objects, size_t count) {
  static const char marker = 0;
  const Object* ours = object_at(objects, &marker);
  void* program = ours != NULL ? dlopen(NULL, RTLD_LAZY) : NULL;
  if (program == NULL) return;
  for (const Object* importer = objects->at + objects->count - count; count > 0; ++importer, --count) {
    Rebinding job = {.objects = objects, .ours = ours, .importer = importer, .program = program};
    if (importer != ours) any_import(&importer->info, rebind_import, &job);
    free(job.scope);
    free(job.dependencies);
  }
  dlclose(program);
  dlerror(); /* the program must not find our failed lookups there */
}

/* The C library's start files make each object call this, if it exists, before its constructors. By then, all that one
 * dlopen brings in has been relocated. Intercepting dlopen instead would change whose run path it searches.
 * NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming) */
void __gmon_start__(void) {
  static _Atomic unsigned long long handled;
  const unsigned long long additions = count_additions(), unhandled = additions - handled;
  if (unhandled == 0) return;
  const int callers_errno = errno;
  Objects objects = list_objects_while_loading();
  const size_t initial = count_initial_objects(&objects), later = objects.count - initial;
  const Object* caller = object_at(&objects, __builtin_return_address(0));
  /* Only a later object's constructor runs under the loader's lock. */
  if (initial > 0 && caller != NULL && caller >= objects.at + initial) {
    rebind_last(&objects, unhandled < later ? (size_t)unhandled : later);
    handled = additions;
  } else if (later == 0) {
    handled = additions;
  }
  free_objects(&objects);
  errno = callers_errno;
}

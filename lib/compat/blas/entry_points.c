#define _GNU_SOURCE
#include "compat/blas/entry_points.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's names */
extern Routine *__start_xs_routines[], *__stop_xs_routines[];

Routine* routine_named(const char* name) {
  for (Routine** routine = __start_xs_routines; routine != __stop_xs_routines; ++routine) {
    if (strcmp((*routine)->exported.name, name) == 0) return *routine;
  }
  return NULL;
}

bool is_blas_of(const Symbol* symbol, const Info* info) {
  return strcmp(info->dlpi_name, symbol->blas_path) == 0 &&
         definition_in(info, symbol->name).address == symbol->definition;
}

typedef struct {
  const char* name;
  const void* entry;
} Use;

static bool is_use(const Import* import, void* wanted) {
  const Use* use = wanted;
  return strcmp(import->name, use->name) == 0 && read_slot(import->slot) == use->entry;
}

/* Whether its BLAS and its callers have all been unloaded. */
static bool is_abandoned(const Routine* routine, int which, const Objects* objects) {
  const Symbol* symbol = &routine->privates[which];
  const Object* blas = object_at(objects, symbol->definition);
  if (blas != NULL && is_blas_of(symbol, &blas->info)) return false;
  for (size_t i = 0; symbol->routine == NULL && i < objects->count; ++i) {
    if (any_import(&objects->at[i].info, is_use, &(Use){symbol->name, routine->private_entry(which)})) return false;
  }
  return true;
}

static bool assign(Symbol* symbol, const Symbol* exported, const Object* blas, Binding lasting) {
  char* path = strdup(blas->path);
  if (path == NULL) return false;
  free(symbol->blas_path);
  *symbol = (Symbol){.name = exported->name,
                     .dcopy_name = exported->dcopy_name,
                     .library = exported->library,
                     .usual_bits = exported->usual_bits,
                     .blas_path = path,
                     .definition = definition_in(&blas->info, exported->name).address,
                     .routine = lasting.routine,
                     .dcopy = lasting.dcopy};
  return true;
}

void* private_entry_for(Routine* routine, const Objects* objects, const Object* blas, Binding lasting) {
  Symbol* privates = routine->privates;
  int which = 0;
  for (; which < kPrivateEntries && privates[which].name != NULL; ++which) {
    const Symbol* symbol = &privates[which];
    if (is_blas_of(symbol, &blas->info) && symbol->routine == lasting.routine && symbol->dcopy == lasting.dcopy)
      return routine->private_entry(which);
  }
  if (which == kPrivateEntries) {
    which = 0;
    while (which < kPrivateEntries && !is_abandoned(routine, which, objects)) ++which;
  }
  const bool is_assigned = which < kPrivateEntries && assign(&privates[which], &routine->exported, blas, lasting);
  return is_assigned ? routine->private_entry(which) : NULL;
}

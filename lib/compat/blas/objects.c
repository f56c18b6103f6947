#define _GNU_SOURCE
#include "compat/blas/objects.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The thread that holds the lock for fork(). Other handlers of fork() may load libraries or call BLAS meanwhile. */
static _Atomic pthread_t forking;

void lock_objects(void) {
  if (!pthread_equal(forking, pthread_self())) pthread_mutex_lock(&mutex);
}

void unlock_objects(void) {
  if (!pthread_equal(forking, pthread_self())) pthread_mutex_unlock(&mutex);
}

static void before_fork(void) {
  pthread_mutex_lock(&mutex);
  forking = pthread_self();
}

static void after_fork(void) {
  forking = 0;
  pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void watch_for_forks(void) { pthread_atfork(before_fork, after_fork, after_fork); }

static int read_count(Info* info, size_t size, void* count) {
  (void)size;
  *(unsigned long long*)count = info->dlpi_adds + info->dlpi_subs;
  return 1;
}

unsigned long long count_loads(void) {
  unsigned long long count = 0;
  dl_iterate_phdr(read_count, &count);
  return count;
}

static int read_additions(Info* info, size_t size, void* count) {
  (void)size;
  *(unsigned long long*)count = info->dlpi_adds;
  return 1;
}

unsigned long long count_additions(void) {
  unsigned long long count = 0;
  lock_objects();
  dl_iterate_phdr(read_additions, &count);
  unlock_objects();
  return count;
}

static bool copy_names(const Info* info, Object* object) {
  const char* strings = table_of(info, DT_STRTAB);
  const uintptr_t soname = value_of(info, DT_SONAME);
  object->path = strdup(info->dlpi_name);
  object->soname = strdup(soname != 0 ? strings + soname : basename(info->dlpi_name));
  for (const ElfW(Dyn)* entry = dynamic_section(info); entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const size_t bytes = strlen(strings + entry->d_un.d_val) + 1;
    char* longer = realloc(object->needed, object->needed_bytes + bytes);
    if (longer == NULL) return false;
    memcpy(longer + object->needed_bytes, strings + entry->d_un.d_val, bytes);
    object->needed = longer;
    object->needed_bytes += bytes;
  }
  return object->path != NULL && object->soname != NULL;
}

static int append(Info* info, size_t size, void* list) {
  (void)size;
  Objects* objects = list;
  Object* longer = realloc(objects->at, (objects->count + 1) * sizeof *longer);
  if (longer == NULL) return 1;
  objects->at = longer;
  Object* object = &longer[objects->count++];
  *object = (Object){.info = *info, .begin = UINTPTR_MAX};
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD) continue;
    if (object->begin == UINTPTR_MAX) object->begin = info->dlpi_addr + segment->p_vaddr;
    object->end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
  }
  return copy_names(info, object) ? 0 : 1;
}

Objects list_objects(void) {
  Objects objects = {NULL, 0};
  lock_objects();
  if (dl_iterate_phdr(append, &objects) != 0) free_objects(&objects);
  unlock_objects();
  return objects;
}

void free_objects(Objects* objects) {
  for (size_t i = 0; i < objects->count; ++i) {
    free(objects->at[i].path);
    free(objects->at[i].soname);
    free(objects->at[i].needed);
  }
  free(objects->at);
  *objects = (Objects){NULL, 0};
}

const Object* object_at(const Objects* objects, const void* address) {
  for (size_t i = 0; i < objects->count; ++i) {
    if ((uintptr_t)address >= objects->at[i].begin && (uintptr_t)address < objects->at[i].end) return &objects->at[i];
  }
  return NULL;
}

static bool is_named(const Object* object, const char* name) {
  return strcmp(object->soname, name) == 0 || strcmp(object->path, name) == 0 ||
         strcmp(basename(object->path), name) == 0;
}

/* Of several with that name, the loader takes the first. */
static const Object* object_named(const Objects* objects, const char* name) {
  for (size_t i = 0; i < objects->count; ++i) {
    if (is_named(&objects->at[i], name)) return &objects->at[i];
  }
  return NULL;
}

/* An earlier object that needs a later one was loaded together with it. */
const Object* root_of(const Objects* objects, const Object* object) {
  const Object* root = object;
  while (object != objects->at) {
    --object;
    for (size_t at = 0; at < object->needed_bytes; at += strlen(object->needed + at) + 1) {
      if (is_named(root, object->needed + at) && object_named(objects, object->needed + at) == root) root = object;
    }
  }
  return root;
}

/* A file that the loader opens for a dependency has that name. */
const Object* root_since(const Object* first, const Object* object) {
  const Object* root = object;
  while (object != first) {
    --object;
    for (size_t at = 0; at < object->needed_bytes; at += strlen(object->needed + at) + 1) {
      if (strcmp(basename(object->needed + at), basename(root->path)) == 0) root = object;
    }
  }
  return root;
}

static const Object** list_scope(const Objects* objects, const Object* root, bool must_be_certain) {
  const Object** scope = calloc(objects->count + 1, sizeof(const Object*));
  if (scope == NULL) return NULL;
  scope[0] = root;
  for (const Object** user = scope; *user != NULL; ++user) {
    for (size_t at = 0; at < (*user)->needed_bytes; at += strlen((*user)->needed + at) + 1) {
      const Object *needed = object_named(objects, (*user)->needed + at), **place = scope;
      if (needed == NULL && must_be_certain) return scope;
      while (*place != NULL && *place != needed) ++place;
      *place = needed;
    }
  }
  return scope;
}

const Object** scope_of(const Objects* objects, const Object* root) { return list_scope(objects, root, false); }
const Object** certain_scope_of(const Objects* objects, const Object* root) { return list_scope(objects, root, true); }

size_t count_initial_objects(const Objects* objects) {
  const Object** scope = objects->count > 0 ? scope_of(objects, objects->at) : NULL;
  size_t count = 0;
  for (size_t i = 0; scope != NULL && scope[i] != NULL; ++i) {
    if (scope[i] >= objects->at + count) count = (size_t)(scope[i] - objects->at) + 1;
  }
  free(scope);
  return count;
}

typedef struct {
  const Object* object;
  bool (*visitor)(const Info* info, void* argument);
  void* argument;
} Visit;

static int visit_if_wanted(Info* info, size_t size, void* wanted) {
  (void)size;
  const Visit* visit = wanted;
  return info->dlpi_phdr == visit->object->info.dlpi_phdr && visit->visitor(info, visit->argument);
}

/* Inside dl_iterate_phdr, no other thread can unload it. */
bool visit_object(const Object* object, bool (*visitor)(const Info* info, void* argument), void* argument) {
  lock_objects();
  const bool answer = dl_iterate_phdr(visit_if_wanted, &(Visit){object, visitor, argument}) != 0;
  unlock_objects();
  return answer;
}

static bool has_name(const Import* import, void* name) { return strcmp(import->name, *(const char**)name) == 0; }
static bool has_import(const Info* info, void* name) { return any_import(info, has_name, name); }
bool imports(const Object* object, const char* name) { return visit_object(object, has_import, &name); }

static bool has_self_pointers(const Info* info, void* words) { return list_self_pointers(info, words); }

bool find_self_pointers(const Object* object, SelfPointers* words) {
  return visit_object(object, has_self_pointers, words);
}

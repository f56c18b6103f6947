#define _GNU_SOURCE
#include "compat/blas/objects.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void lock_objects(void) { pthread_mutex_lock(&mutex); }
void unlock_objects(void) { pthread_mutex_unlock(&mutex); }

__attribute__((constructor)) static void watch_for_forks(void) {
  pthread_atfork(lock_objects, unlock_objects, unlock_objects);
}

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
  dl_iterate_phdr(read_additions, &count);
  return count;
}

static bool copy_names(const Info* info, Object* object) {
  const char* strings = table_of(info, DT_STRTAB);
  const uintptr_t soname = value_of(info, DT_SONAME);
  object->has_soname = soname != 0;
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

static bool describe(Object* object) {
  const Info* info = &object->info;
  object->begin = UINTPTR_MAX;
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD) continue;
    if (object->begin == UINTPTR_MAX) object->begin = info->dlpi_addr + segment->p_vaddr;
    object->end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
  }
  return copy_names(info, object);
}

static int append(Info* info, size_t size, void* list) {
  (void)size;
  Objects* objects = list;
  Object* longer = realloc(objects->at, (objects->count + 1) * sizeof *longer);
  if (longer == NULL) return 1;
  objects->at = longer;
  longer[objects->count] = (Object){.info = *info};
  return describe(&longer[objects->count++]) ? 0 : 1;
}

typedef struct {
  Objects objects;
  size_t room;
} Listing;

static int note_if_room(Info* info, size_t size, void* argument) {
  (void)size;
  Listing* listing = argument;
  if (listing->objects.count < listing->room) listing->objects.at[listing->objects.count].info = *info;
  ++listing->objects.count;
  return 0;
}

/* It allocates outside dl_iterate_phdr, where a fork() in another thread would leave that locked in the child. */
Objects list_objects_while_loading(void) {
  Listing listing = {{NULL, 0}, 0};
  dl_iterate_phdr(note_if_room, &listing);
  const size_t count = listing.objects.count;
  listing = (Listing){{count > 0 ? calloc(count, sizeof(Object)) : NULL, 0}, count};
  if (listing.objects.at == NULL) return listing.objects;
  dl_iterate_phdr(note_if_room, &listing);
  if (listing.objects.count > count) listing.objects.count = count; /* calloc has loaded a library */
  for (size_t i = 0; i < listing.objects.count; ++i) {
    if (!describe(&listing.objects.at[i])) free_objects(&listing.objects);
  }
  return listing.objects;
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

/* The loader takes a file only once, whatever its name. Conda's libblas.so.3 and liblapack.so.3 are links to one. */
static bool has_link_named(const Object* object, const char* name) {
  const char* file_name = basename(object->path);
  char* link = NULL;
  if (!object->has_soname || asprintf(&link, "%.*s%s", (int)(file_name - object->path), object->path, name) < 0)
    return false;
  struct stat linked, own;
  const bool is_same = stat(link, &linked) == 0 && stat(object->path, &own) == 0 && linked.st_dev == own.st_dev &&
                       linked.st_ino == own.st_ino;
  free(link);
  return is_same;
}

static const Object* dependency_named(const Objects* objects, const char* name) {
  const Object* named = object_named(objects, name);
  for (size_t i = objects->count; named == NULL && i-- > 0;) {
    if (has_link_named(&objects->at[i], name)) named = &objects->at[i];
  }
  return named;
}

static const Object** list_scope(const Objects* objects, const Object* root, bool must_be_certain) {
  const Object** scope = calloc(objects->count + 1, sizeof(const Object*));
  if (scope == NULL) return NULL;
  scope[0] = root;
  for (const Object** user = scope; *user != NULL; ++user) {
    for (size_t at = 0; at < (*user)->needed_bytes; at += strlen((*user)->needed + at) + 1) {
      const Object *needed = dependency_named(objects, (*user)->needed + at), **place = scope;
      if (needed == NULL && must_be_certain) return scope;
      while (*place != NULL && *place != needed) ++place;
      *place = needed;
    }
  }
  return scope;
}

const Object** scope_of(const Objects* objects, const Object* root) { return list_scope(objects, root, false); }
const Object** certain_scope_of(const Objects* objects, const Object* root) { return list_scope(objects, root, true); }

bool is_in_scope(const Objects* objects, const Object* root, const Object* object) {
  const Object** scope = scope_of(objects, root);
  bool is_found = false;
  for (size_t i = 0; scope != NULL && scope[i] != NULL; ++i) is_found |= scope[i] == object;
  free(scope);
  return is_found;
}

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

#define _GNU_SOURCE
#include "compat/blas/objects.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as integers */

typedef struct dl_phdr_info Info;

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

static const ElfW(Dyn) * dynamic_section(const Info* info) {
  static const ElfW(Dyn) none = {.d_tag = DT_NULL};
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[i];
    if (segment->p_type == PT_DYNAMIC) return (const void*)(info->dlpi_addr + segment->p_vaddr);
  }
  return &none;
}

static uintptr_t value_of(const Info* info, long tag) {
  for (const ElfW(Dyn)* entry = dynamic_section(info); entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

/* The loader has added the object's address, unless the section is read-only. */
static const void* table_of(const Info* info, long tag) {
  const uintptr_t value = value_of(info, tag);
  return (const void*)(value < info->dlpi_addr ? value + info->dlpi_addr : value);
}

/* The first relocation of the symbol `name` or, if that is null, of any symbol at `address`. */
static const ElfW(Rela) * find_relocation(const Info* info, const char* name, const void* address) {
  const ElfW(Sym)* symbols = table_of(info, DT_SYMTAB);
  const char* strings = table_of(info, DT_STRTAB);
  const long tags[2][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  for (int table = 0; table < 2; ++table) {
    const ElfW(Rela)* entries = table_of(info, tags[table][0]);
    const size_t count = value_of(info, tags[table][1]) / sizeof *entries;
    for (size_t i = tags[table][0] == DT_RELA ? value_of(info, DT_RELACOUNT) : 0; i < count; ++i) {
      const size_t symbol = ELF64_R_SYM(entries[i].r_info);
      if (symbol == 0) continue;
      if (name != NULL ? strcmp(strings + symbols[symbol].st_name, name) == 0
                       : info->dlpi_addr + entries[i].r_offset == (uintptr_t)address)
        return &entries[i];
    }
  }
  return NULL;
}

static bool add_word(SelfPointers* words, uintptr_t address) {
  if (words->count == sizeof words->at / sizeof *words->at) return false;
  words->at[words->count++] = (void*)address;
  return true;
}

/* `bits` selects words from `first` on. The kernel reads them, since the program may have protected some. */
static bool add_packed_words(SelfPointers* words, uintptr_t first, uint64_t bits) {
  uintptr_t values[64];
  const size_t count = bits != 0 ? 64 - (size_t)__builtin_clzll(bits) : 0, bytes = count * sizeof *values;
  const struct iovec to = {values, bytes}, from = {(void*)first, bytes};
  const pid_t thread = gettid(); /* not getpid(), since the main thread may have ended */
  if (process_vm_readv(thread, &to, 1, &from, 1, 0) != (ssize_t)bytes) return false;
  for (size_t i = 0; i < count; ++i) {
    if ((bits >> i & 1) != 0 && values[i] == first + i * sizeof *values && !add_word(words, values[i])) return false;
  }
  return true;
}

/* From the relocations, since the data may be large. */
static bool list_self_pointers(const Info* info, void* words) {
  const ElfW(Rela)* entries = table_of(info, DT_RELA);
  for (size_t i = 0, count = value_of(info, DT_RELASZ) / sizeof *entries; i < count; ++i) {
    const bool is_self = ELF64_R_SYM(entries[i].r_info) == 0 && (uintptr_t)entries[i].r_addend == entries[i].r_offset;
    if (is_self && !add_word(words, info->dlpi_addr + entries[i].r_offset)) return false;
  }
  /* Packed relocations: an even entry is the offset of a word, and an odd one a bitmap of the next 63 words. */
  enum { kPackedSize = 35, kPacked = 36 }; /* DT_RELRSZ and DT_RELR, which glibc names from 2.36 on */
  const uint64_t* packed = table_of(info, kPacked);
  uintptr_t next = 0;
  for (size_t i = 0, count = value_of(info, kPackedSize) / sizeof *packed; i < count; ++i) {
    const bool is_bitmap = (packed[i] & 1) != 0;
    const uintptr_t first = is_bitmap ? next : info->dlpi_addr + packed[i];
    if (!add_packed_words(words, first, is_bitmap ? packed[i] >> 1 : 1)) return false;
    next = first + (is_bitmap ? 63 : 1) * sizeof next;
  }
  return true;
}

/* NOLINTEND(performance-no-int-to-ptr) */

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

const Object** scope_of(const Objects* objects, const Object* root) {
  const Object** scope = calloc(objects->count + 1, sizeof(const Object*));
  if (scope == NULL) return NULL;
  scope[0] = root;
  for (const Object** user = scope; *user != NULL; ++user) {
    for (size_t at = 0; at < (*user)->needed_bytes; at += strlen((*user)->needed + at) + 1) {
      const Object *needed = object_named(objects, (*user)->needed + at), **place = scope;
      while (*place != NULL && *place != needed) ++place;
      *place = needed;
    }
  }
  return scope;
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

/* False if the object has gone. Inside dl_iterate_phdr, no other thread can unload it. */
static bool visit_object(Visit visit) {
  lock_objects();
  const bool answer = dl_iterate_phdr(visit_if_wanted, &visit) != 0;
  unlock_objects();
  return answer;
}

static bool has_import(const Info* info, void* name) {
  return find_relocation(info, *(const char**)name, NULL) != NULL;
}

bool imports(const Object* object, const char* name) { return visit_object((Visit){object, has_import, &name}); }

bool find_self_pointers(const Object* object, SelfPointers* words) {
  words->count = 0;
  return visit_object((Visit){object, list_self_pointers, words});
}

bool is_readable(const Object* object, const void* address, size_t bytes) {
  for (int i = 0; i < object->info.dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &object->info.dlpi_phdr[i];
    const uintptr_t offset = (uintptr_t)address - object->info.dlpi_addr - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
      return (segment->p_flags & PF_R) != 0 && bytes <= segment->p_memsz - offset;
  }
  return false;
}

const ElfW(Rela) * relocation_at(const Object* object, const void* address) {
  return find_relocation(&object->info, NULL, address);
}

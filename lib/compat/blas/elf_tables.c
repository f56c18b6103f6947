#define _GNU_SOURCE
#include "compat/blas/elf_tables.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as integers */

const ElfW(Dyn) * dynamic_section(const Info* info) {
  static const ElfW(Dyn) none = {.d_tag = DT_NULL};
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[i];
    if (segment->p_type == PT_DYNAMIC) return (const void*)(info->dlpi_addr + segment->p_vaddr);
  }
  return &none;
}

uintptr_t value_of(const Info* info, long tag) {
  for (const ElfW(Dyn)* entry = dynamic_section(info); entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

/* The loader has added the object's address, unless the section is read-only. */
const void* table_of(const Info* info, long tag) {
  const uintptr_t value = value_of(info, tag);
  return (const void*)(value < info->dlpi_addr ? value + info->dlpi_addr : value);
}

static bool defines(const Info* info, size_t index, const char* name) {
  enum { kHiddenVersion = 0x8000 };
  const ElfW(Sym)* symbol = (const ElfW(Sym)*)table_of(info, DT_SYMTAB) + index;
  if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL) return false;
  const ElfW(Versym)* versions = value_of(info, DT_VERSYM) != 0 ? table_of(info, DT_VERSYM) : NULL;
  return strcmp((const char*)table_of(info, DT_STRTAB) + symbol->st_name, name) == 0 &&
         (versions == NULL || (versions[index] & kHiddenVersion) == 0);
}

/* The table has four words of sizes, a Bloom filter, the buckets, and a hash for each symbol from the first exported
 * one. The lowest bit of a hash ends its bucket. */
static size_t index_by_gnu_hash(const Info* info, const char* name) {
  uint32_t hash = 5381;
  for (const unsigned char* letter = (const unsigned char*)name; *letter != '\0'; ++letter) hash = hash * 33 + *letter;
  const uint32_t* table = table_of(info, DT_GNU_HASH);
  const uint32_t bucket_count = table[0], first = table[1];
  const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *hashes = buckets + bucket_count;
  for (size_t index = bucket_count != 0 ? buckets[hash % bucket_count] : 0; index != 0; ++index) {
    if ((hashes[index - first] | 1) == (hash | 1) && defines(info, index, name)) return index;
    if ((hashes[index - first] & 1) != 0) break;
  }
  return 0;
}

/* The second word of the older kind of table is the number of symbols. */
static size_t index_by_search(const Info* info, const char* name) {
  const size_t count = value_of(info, DT_HASH) != 0 ? ((const uint32_t*)table_of(info, DT_HASH))[1] : 0;
  const ElfW(Sym)* symbols = table_of(info, DT_SYMTAB);
  const char* strings = table_of(info, DT_STRTAB);
  for (size_t index = 1; index < count; ++index) {
    if (strcmp(strings + symbols[index].st_name, name) == 0 && defines(info, index, name)) return index;
  }
  return 0;
}

Definition definition_in(const Info* info, const char* name) {
  const size_t index = value_of(info, DT_GNU_HASH) != 0 ? index_by_gnu_hash(info, name) : index_by_search(info, name);
  if (index == 0) return (Definition){NULL, false};
  const ElfW(Sym)* symbol = (const ElfW(Sym)*)table_of(info, DT_SYMTAB) + index;
  const bool is_filter = value_of(info, DT_FILTER) != 0 || value_of(info, DT_AUXILIARY) != 0;
  return (Definition){(void*)(info->dlpi_addr + symbol->st_value),
                      ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && !is_filter};
}

bool any_import(const Info* info, bool (*is_wanted)(const Import* import, void* argument), void* argument) {
  const ElfW(Sym)* symbols = table_of(info, DT_SYMTAB);
  const char* strings = table_of(info, DT_STRTAB);
  const long tags[2][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  for (int table = 0; table < 2; ++table) {
    const ElfW(Rela)* entries = table_of(info, tags[table][0]);
    const size_t count = value_of(info, tags[table][1]) / sizeof *entries;
    for (size_t i = tags[table][0] == DT_RELA ? value_of(info, DT_RELACOUNT) : 0; i < count; ++i) {
      const size_t symbol = ELF64_R_SYM(entries[i].r_info);
      if (symbol == 0) continue;
      const Import import = {strings + symbols[symbol].st_name, (void*)(info->dlpi_addr + entries[i].r_offset),
                             (uint32_t)ELF64_R_TYPE(entries[i].r_info), tags[table][0] == DT_JMPREL};
      if (is_wanted(&import, argument)) return true;
    }
  }
  return false;
}

static const ElfW(Phdr) * segment_with(const Info* info, const void* address, size_t bytes) {
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[i];
    const uintptr_t offset = (uintptr_t)address - info->dlpi_addr - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
      return bytes <= segment->p_memsz - offset ? segment : NULL;
  }
  return NULL;
}

bool is_readable(const Info* info, const void* address, size_t bytes) {
  const ElfW(Phdr)* segment = segment_with(info, address, bytes);
  return segment != NULL && (segment->p_flags & PF_R) != 0;
}

void* read_slot(const void* slot) {
  void* value = NULL;
  memcpy(&value, slot, sizeof value);
  return value;
}

bool is_unbound(const Info* info, const Import* import) {
  const void* target = read_slot(import->slot);
  return import->may_be_lazy && segment_with(info, target, 1) != NULL &&
         target != definition_in(info, import->name).address;
}

/* The loader protects the whole pages of the RELRO segment, and also its first one. */
static bool is_protected(const Info* info, uintptr_t page, uintptr_t page_bytes) {
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[i];
    const uintptr_t begin = info->dlpi_addr + segment->p_vaddr, page_end = page + page_bytes;
    if (segment->p_type == PT_GNU_RELRO) return begin < page_end && page_end <= begin + segment->p_memsz;
  }
  return false;
}

void write_slot(const Info* info, void* slot, void* value) {
  const ElfW(Phdr)* segment = segment_with(info, slot, sizeof value);
  if (segment == NULL || segment->p_flags != (PF_R | PF_W) || (uintptr_t)slot % sizeof value != 0) return;
  const uintptr_t page_bytes = (uintptr_t)getpagesize(), page = (uintptr_t)slot - (uintptr_t)slot % page_bytes;
  const bool was_protected = is_protected(info, page, page_bytes);
  if (was_protected && mprotect((void*)page, page_bytes, PROT_READ | PROT_WRITE) != 0) return;
  *(void* _Atomic*)slot = value;
  if (was_protected) mprotect((void*)page, page_bytes, PROT_READ);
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
bool list_self_pointers(const Info* info, SelfPointers* words) {
  words->count = 0;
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

#define _GNU_SOURCE
#include "compat/loading/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/loading/stack.h"

static char own_folder[PATH_MAX]; /* with its last slash, or empty */

static void find_own_folder(void) {
  Dl_info self;
  if (dladdr(own_folder, &self) != 0 && realpath(self.dli_fname, own_folder) != NULL) {
    strrchr(own_folder, '/')[1] = '\0';
  } else {
    own_folder[0] = '\0';
  }
}

/* At once, since the loader's path may be relative and the program may change its folder. Another library's
 * constructor may call us even earlier. */
__attribute__((constructor)) static void know_own_folder(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_own_folder);
}

/* The object that holds `address`, or the main program for null. */
static void* open_object_at(const void* address) {
  if (address == NULL) return dlopen(NULL, RTLD_LAZY);
  Dl_info info;
  struct link_map* object = NULL;
  if (dladdr1(address, &info, (void**)&object, RTLD_DL_LINKMAP) == 0) return NULL;
  return dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
}

/* The real path of the first `library` on the search path of the object at `address`; to be freed. */
static char* find_for(const void* address, const char* library) {
  void* object = open_object_at(address);
  if (object == NULL) return NULL;
  char* found = NULL;
  Dl_serinfo size;
  Dl_serinfo* folders = dlinfo(object, RTLD_DI_SERINFOSIZE, &size) == 0 ? malloc(sizeof size + size.dls_size) : NULL;
  if (folders != NULL) *folders = size;
  if (folders != NULL && dlinfo(object, RTLD_DI_SERINFO, folders) == 0) {
    const Dl_serpath* folder = folders->dls_serpath;
    for (unsigned i = 0; i < folders->dls_cnt && found == NULL; ++i) {
      char path[PATH_MAX];
      if (snprintf(path, sizeof path, "%s/%s", folder[i].dls_name, library) < PATH_MAX) found = realpath(path, NULL);
    }
  }
  free(folders);
  dlclose(object);
  return found;
}

/* Only a name such as libstdc++.so.6.0.30 tells the release. */
static bool is_older(const char* path, const char* other_path, const char* library) {
  return strcmp(basename(path), library) != 0 && strverscmp(basename(path), basename(other_path)) < 0;
}

/* An older release than ours is passed over: ours serves the program too, but the program's may not serve us. */
static void load_programs_own(const char* library, const void* caller) {
  if (dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != NULL) return;
  char* ours = find_for(own_folder, library);
  const void* const users[] = {caller, NULL};
  bool is_loaded = false;
  for (size_t i = 0; i < sizeof users / sizeof *users && !is_loaded; ++i) {
    char* theirs = find_for(users[i], library);
    if (theirs != NULL && (ours == NULL || (strcmp(theirs, ours) != 0 && !is_older(theirs, ours, library))))
      is_loaded = dlopen(theirs, RTLD_NOW | RTLD_LOCAL) != NULL;
    free(theirs);
  }
  free(ours);
}

typedef struct {
  const char *file, *symbol;
  const void* caller;
  LoadedBackend* result;
} Request;

static void load(void* argument) {
  const Request* request = argument;
  LoadedBackend* result = request->result;
  know_own_folder();
  load_programs_own("libgcc_s.so.1", request->caller);
  load_programs_own("libstdc++.so.6", request->caller);
  char path[PATH_MAX + NAME_MAX];
  snprintf(path, sizeof path, "%s%s", own_folder, request->file);
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  result->symbol = library != NULL ? dlsym(library, request->symbol) : NULL;
  const char* failure = dlerror();
  snprintf(result->failure, sizeof result->failure, "%s", failure != NULL ? failure : "");
}

void load_backend(const char* file, const char* symbol, const void* caller, LoadedBackend* result) {
  run_on_large_stack(load, &(Request){file, symbol, caller, result});
}

void print_line(const char* text, ...) {
  va_list rest;
  va_start(rest, text);
  flockfile(stderr);
  for (; text != NULL; text = va_arg(rest, const char*)) fputs(text, stderr);
  fputc('\n', stderr);
  funlockfile(stderr);
  va_end(rest);
}

/* A host of plug-ins. It takes commands, and exits with 0 if all succeed:
 *   open:X, global:X, close:X   load libmock_X.so privately or globally, or unload it
 *   FUNCTION:X                  call that function of it
 *   often:COMMAND               do it 1500 times
 *   alone                       wait until the other threads have ended
 *   fork                        do the other commands in a child, and then here
 *   strict                      do them on the smallest stack, with all traps, and rounding upwards
 *   where:LIBRARY               print the path of a loaded library, or "none"
 *   accel:PATH                  call load_cuda() of that libaccel */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fenv.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "product.h"

static int run(char** commands);

static void* open_module(const char* name, int mode) {
  char file[64] = "libmock_";
  strncat(file, name, 32);
  return dlopen(strcat(file, ".so"), RTLD_NOW | mode);
}

static int call(const char* function, const char* module) {
  void* handle = open_module(module, RTLD_NOLOAD);
  void* address = handle != NULL ? dlsym(handle, function) : NULL;
  if (address == NULL || dlclose(handle) != 0) return 0;
  if (strncmp(function, "forward", 7) != 0) return ((int (*)(void))address)() && dlerror() == NULL;
  return is_product_right((Gemm*)address, strcmp(function, "forward_64") == 0 ? 64 : 32);
}

static int print_path(const char* library) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  struct link_map* object = NULL;
  if (handle != NULL) dlinfo(handle, RTLD_DI_LINKMAP, &object);
  return printf("%s ", object != NULL ? object->l_name : "none") > 0;
}

static void* run_strictly(void* commands) {
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  const int traps = fegetexcept(), is_right = run(commands);
  const int is_kept = fegetexcept() == traps && fegetround() == FE_UPWARD && fetestexcept(FE_ALL_EXCEPT) == 0;
  return is_right && is_kept ? commands : NULL;
}

static int run_on_small_stack(char** commands) {
  pthread_attr_t attributes;
  pthread_t thread;
  void* result = NULL;
  return pthread_attr_init(&attributes) == 0 &&
         pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) == 0 &&
         pthread_create(&thread, &attributes, run_strictly, commands) == 0 && pthread_join(thread, &result) == 0 &&
         result != NULL;
}

static int run_in_child(char** commands) {
  const pid_t child = fork();
  if (child == 0) _exit(!run(commands));
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

static int wait_until_alone(void) {
  struct stat tasks;
  while (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3) usleep(1000);
  return 1;
}

static int repeat(const char* command) {
  char* commands[] = {(char*)command, NULL};
  int count = 0;
  while (count < 1500 && run(commands)) ++count;
  return count == 1500;
}

static int perform(const char* verb, const char* object) {
  if (strcmp(verb, "often") == 0) return repeat(object);
  if (strcmp(verb, "open") == 0) return open_module(object, RTLD_LOCAL) != NULL;
  if (strcmp(verb, "global") == 0) return open_module(object, RTLD_GLOBAL) != NULL;
  if (strcmp(verb, "where") == 0) return print_path(object);
  if (strcmp(verb, "accel") == 0) return ((int (*)(void))dlsym(dlopen(object, RTLD_NOW), "load_cuda"))() == 0;
  if (strcmp(verb, "close") != 0) return call(verb, object);
  void* handle = open_module(object, RTLD_NOLOAD);
  return handle != NULL && dlclose(handle) == 0 && dlclose(handle) == 0;
}

static int run(char** commands) {
  if (*commands == NULL) return 1;
  if (strcmp(*commands, "strict") == 0) return run_on_small_stack(commands + 1);
  if (strcmp(*commands, "alone") == 0) return wait_until_alone() && run(commands + 1);
  if (strcmp(*commands, "fork") == 0) return run_in_child(commands + 1) && run(commands + 1);
  char* verb = strndup(*commands, strcspn(*commands, ":"));
  const int is_done = perform(verb, *commands + strlen(verb) + 1);
  free(verb);
  return is_done && run(commands + 1);
}

int main(int count, char** words) {
  setbuf(stdout, NULL);
  return count < 2 || !run(words + 1);
}

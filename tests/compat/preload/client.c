/* A host of plug-ins. It takes commands, and exits with 0 if all succeed:
 *   open:X, global:X, close:X   load libmock_X.so privately or globally, or unload it
 *   lazy:X, deep:X              load it privately with lazy binding, or with that and RTLD_DEEPBIND
 *   deep_now:X                  load it with RTLD_DEEPBIND, and bind it at once
 *   file:NAME                   load that file of this program's folder by its path
 *   broken:X                    fail to load it
 *   evict:X                     unload it, and map something else where its BLAS was
 *   FUNCTION:X                  call that function of it
 *   address_...:X               call the dgemm_ whose address that function of it returns
 *   forward_by_dlsym:           call the global dgemm_ through its address
 *   often:FUNCTION:X            call it 1500 times
 *   unlocked:FUNCTION:X         call it while another thread holds the lock of dl_iterate_phdr
 *   alone                       wait until the other threads have ended
 *   bypass_dlclose              from now on call the C library's own, as a module under RTLD_DEEPBIND does
 *   stall_atexit                block __cxa_atexit, as a lock that a forked child inherits would, until resume_atexit
 *   fork                        do the other commands in a child, and then here
 *   end_main                    do them on another thread, once the main thread has ended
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
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "product.h"

static int run(char** commands);

static int (*close_module)(void*) = dlclose;

static _Atomic int is_atexit_stalled;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): it stands in for the C library's */
int __cxa_atexit(void (*function)(void*), void* argument, void* handle) {
  static __typeof__(__cxa_atexit)* next; /* main() has it looked up, since dlsym would wait for the loader's lock */
  if (next == NULL) next = (__typeof__(next))dlsym(RTLD_NEXT, "__cxa_atexit");
  while (is_atexit_stalled) usleep(1000);
  return next(function, argument, handle);
}

#ifdef IS_PROFILED
/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): as in a program that is built with -pg */
void __gmon_start__(void) {}
#endif

static void* open_module(const char* name, int mode) {
  char file[64] = "libmock_";
  strncat(file, name, 32);
  return dlopen(strcat(file, ".so"), (mode & RTLD_LAZY) != 0 ? mode : RTLD_NOW | mode);
}

static void* open_file(const char* name) {
  char path[128] = "$ORIGIN/";
  return dlopen(strncat(path, name, 100), RTLD_NOW);
}

typedef struct {
  const char* name;
  void* address;
  int bits; /* of the module's integers */
} Function;

static Function find_function(const char* name, const char* module) {
  if (strcmp(name, "forward_by_dlsym") == 0) return (Function){name, dlsym(RTLD_DEFAULT, "dgemm_"), 32};
  void* handle = open_module(module, RTLD_NOLOAD);
  void* address = handle != NULL ? dlsym(handle, name) : NULL;
  return (Function){name, address != NULL && close_module(handle) == 0 ? address : NULL,
                    strstr(module, "64") != NULL ? 64 : 32};
}

/* Whether all of `info` was written, and nothing behind it. */
static int is_info_right(const Function* function) {
  const int64_t one = function->bits == 64 ? 1 : 1 - ((int64_t)1 << 40);
  double negative = -1;
  int32_t info[2] = {-1, -1};
  ((__typeof__(dpotrf_)*)function->address)("L", &one, &negative, &one, info, 1);
  return info[0] == 99 && info[1] == (function->bits == 64 ? 0 : -1);
}

static int does_right(const Function* function) {
  if (strcmp(function->name, "tail_factor") == 0) return is_info_right(function);
  if (strncmp(function->name, "address", 7) == 0)
    return is_product_right(((Gemm * (*)(void)) function->address)(), function->bits);
  if (strncmp(function->name, "forward", 7) == 0) return is_product_right((Gemm*)function->address, function->bits);
  return ((int (*)(void))function->address)() && dlerror() == NULL;
}

/* Not inlined, so that all calls come from one place. Returns null if the call fails. */
__attribute__((noinline)) static void* call(void* argument) {
  const Function* function = argument;
  return function->address != NULL && does_right(function) ? argument : NULL;
}

static int call_on_other_thread(struct dl_phdr_info* object, size_t size, void* function) {
  (void)object, (void)size;
  pthread_t thread;
  void* result = NULL;
  const struct timespec deadline = {time(NULL) + 20, 0};
  if (pthread_create(&thread, NULL, call, function) != 0 || pthread_timedjoin_np(thread, &result, &deadline) != 0)
    _exit(1);
  return result != NULL ? 1 : -1;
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

static pthread_t main_thread;
static nlink_t links_when_alone = 3;

static void* run_after_main(void* commands) {
  ++links_when_alone; /* the main thread stays in the list */
  _exit(pthread_join(main_thread, NULL) != 0 || !run(commands));
}

static int end_main(char** commands) {
  main_thread = pthread_self();
  pthread_t thread;
  if (pthread_create(&thread, NULL, run_after_main, commands) == 0) pthread_exit(NULL);
  return 0;
}

static int wait_until_alone(void) {
  struct stat tasks;
  while (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > links_when_alone) usleep(1000);
  return 1;
}

static int repeat(const char* command, int is_unlocked) {
  char* name = strndup(command, strcspn(command, ":"));
  Function function = find_function(name, command + strlen(name) + 1);
  int count = 0;
  while (!is_unlocked && count < 1500 && call(&function) != NULL) ++count;
  const int is_right = is_unlocked ? dl_iterate_phdr(call_on_other_thread, &function) == 1 : count == 1500;
  free(name);
  return is_right;
}

static int unload(const char* module) {
  void* handle = open_module(module, RTLD_NOLOAD);
  return handle != NULL && close_module(handle) == 0 && close_module(handle) == 0;
}

static int evict(const char* module) {
  char* page = find_function("dgemm_", module).address;
  page -= (uintptr_t)page % (uintptr_t)getpagesize();
  return unload(module) && mmap(page, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == page;
}

static int perform(const char* verb, const char* object) {
  if (strcmp(verb, "often") == 0) return repeat(object, 0);
  if (strcmp(verb, "unlocked") == 0) return repeat(object, 1);
  if (strcmp(verb, "open") == 0) return open_module(object, RTLD_LOCAL) != NULL;
  if (strcmp(verb, "global") == 0) return open_module(object, RTLD_GLOBAL) != NULL;
  if (strcmp(verb, "lazy") == 0) return open_module(object, RTLD_LAZY) != NULL;
  if (strcmp(verb, "deep") == 0) return open_module(object, RTLD_LAZY | RTLD_DEEPBIND) != NULL;
  if (strcmp(verb, "deep_now") == 0) return open_module(object, RTLD_DEEPBIND) != NULL;
  if (strcmp(verb, "broken") == 0) return open_module(object, RTLD_LOCAL) == NULL && dlerror() != NULL;
  if (strcmp(verb, "file") == 0) return open_file(object) != NULL;
  if (strcmp(verb, "where") == 0) return print_path(object);
  if (strcmp(verb, "accel") == 0) return ((int (*)(void))dlsym(dlopen(object, RTLD_NOW), "load_cuda"))() == 0;
  if (strcmp(verb, "close") == 0) return unload(object);
  if (strcmp(verb, "evict") == 0) return evict(object);
  Function function = find_function(verb, object);
  return call(&function) != NULL;
}

static int run(char** commands) {
  if (*commands == NULL) return 1;
  if (strcmp(*commands, "strict") == 0) return run_on_small_stack(commands + 1);
  if (strcmp(*commands, "end_main") == 0) return end_main(commands + 1);
  if (strcmp(*commands, "alone") == 0) return wait_until_alone() && run(commands + 1);
  if (strcmp(*commands, "bypass_dlclose") == 0) {
    close_module = (int (*)(void*))dlsym(dlopen("libdl.so.2", RTLD_NOW), "dlclose");
    return run(commands + 1);
  }
  if (strcmp(*commands, "stall_atexit") == 0 || strcmp(*commands, "resume_atexit") == 0) {
    is_atexit_stalled = **commands == 's';
    alarm(20);
    return run(commands + 1);
  }
  if (strcmp(*commands, "fork") == 0) return run_in_child(commands + 1) && run(commands + 1);
  char* verb = strndup(*commands, strcspn(*commands, ":"));
  const int is_done = perform(verb, *commands + strlen(verb) + 1);
  free(verb);
  return is_done && run(commands + 1);
}

int main(int count, char** words) {
  setbuf(stdout, NULL);
  return count < 2 || __cxa_atexit(free, NULL, NULL) != 0 || !run(words + 1);
}

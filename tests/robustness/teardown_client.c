/* teardown_client LIBRARY idle|queued|dlclose: ends without libxstream_finalize, and frees nothing. */
#include <dlfcn.h>
#include <string.h>

#include "libxstream_blas.h"

#define CALL(library, name) ((__typeof__(&(name)))dlsym(library, #name))

#ifdef __SANITIZE_THREAD__
/* In a C program, PoCL's compiler copies its strings inside libstdc++, where races.supp cannot tell them from ours. */
const char* __tsan_default_options(void) { return "ignore_noninstrumented_modules=1"; }
#endif

static int work(void* library, int waits) {
  const size_t count = 1 << 20;
  const double one = 1;
  libxstream_stream_t* stream = NULL;
  double* vectors = CALL(library, libxstream_memdev_allocate)(2 * count * sizeof(double));
  int status = CALL(library, libxstream_stream_create)(&stream, "left", -1);
  for (int round = 0; round < 20 && status == 0; ++round) {
    status = CALL(library, libxstream_blas_axpy)(LIBXSTREAM_REAL8, count, &one, vectors, 1, vectors + count, 1, stream);
  }
  return status != 0 || (waits && CALL(library, libxstream_stream_sync)(stream) != 0);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int closes = strcmp(argv[2], "dlclose") == 0;
  for (int round = 0; round < (closes ? 3 : 1); ++round) {
    void* library = dlopen(argv[1], RTLD_NOW);
    if (library == NULL || work(library, strcmp(argv[2], "idle") == 0) || (closes && dlclose(library) != 0)) return 1;
  }
  return 0;
}

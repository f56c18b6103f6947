/* One batch as DBM runs it. Returns the number of wrong elements. */
#include <libxstream/libxstream.h>
#include <string.h>

#include "dbm_multiply_gpu_kernel.h"

enum { kLength = 400, kTasks = 3 };

static void* upload(const void* host, size_t bytes, offloadStream_t stream) {
  void* on_device = NULL;
  offloadMalloc(&on_device, bytes);
  offloadMemcpyAsyncHtoD(on_device, host, bytes, stream);
  return on_device;
}

int run_batch(void) {
  const dbm_task_t tasks[kTasks] = {{3, 2, 5, 7, 11, 1}, {2, 90, 4, 30, 3, 20}, {3, 2, 1, 50, 390, 1}};
  const double alpha = -0.7;
  double a[kLength], b[kLength], c[kLength], expected[kLength];
  for (int i = 0; i < kLength; ++i) a[i] = 1.0 / (i + 3), b[i] = 7.0 / (2 * i - 401), c[i] = expected[i] = i / 300.0;
  for (const dbm_task_t* t = tasks; t < tasks + kTasks; ++t) {
    for (int at = 0; at < t->m * t->n; ++at) {
      for (int p = 0; p < t->k; ++p)
        expected[t->offset_c + at] +=
            alpha * a[t->offset_a + at % t->m + p * t->m] * b[t->offset_b + at / t->m + p * t->n];
    }
  }

  offloadStream_t stream = NULL;
  OFFLOAD_CHECK(libxstream_init());
  OFFLOAD_CHECK(libxstream_device_set_active(0));
  offloadStreamCreate(&stream);
  double* c_on_device = upload(c, sizeof c, stream);
  dbm_multiply_gpu_launch_kernel(stream, alpha, kTasks, tasks, upload(tasks, sizeof tasks, stream),
                                 upload(a, sizeof a, stream), upload(b, sizeof b, stream), c_on_device);
  memset(c, 0xFF, sizeof c);
  offloadMemcpyAsyncDtoH(c, c_on_device, sizeof c, stream);
  offloadStreamDestroy(stream);

  int wrong = 0;
  for (int i = 0; i < kLength; ++i) wrong += !(c[i] - expected[i] < 1e-14 && expected[i] - c[i] < 1e-14);
  return wrong;
}

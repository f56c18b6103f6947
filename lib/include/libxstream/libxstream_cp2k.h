/* CP2K's offload runtime. The functions work like CUDA's of similar names, so the destination of a copy comes first.
 * Handles and pointers are those of <libxstream.h>. They return no status: a failure prints its cause, and aborts. */
#ifndef LIBXSTREAM_LIBXSTREAM_CP2K_H
#define LIBXSTREAM_LIBXSTREAM_CP2K_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void* offloadStream_t;
typedef void* offloadEvent_t;
typedef int offloadError_t;

#define offloadSuccess 0

#ifndef OFFLOAD_CHECK
#define OFFLOAD_CHECK(call)                                                                                 \
  do {                                                                                                      \
    const offloadError_t offload_status = (call);                                                           \
    if (offload_status != offloadSuccess) {                                                                 \
      fprintf(stderr, "libxstream: %s (%s:%d)\n", offloadGetErrorName(offload_status), __FILE__, __LINE__); \
      abort();                                                                                              \
    }                                                                                                       \
  } while (0)
#endif

/* The cause of this thread's last failure, and what to do about it. Valid until the thread calls this again. */
const char* offloadGetErrorName(offloadError_t error);
/* Always offloadSuccess, since the functions below do not return from a failure. */
offloadError_t offloadGetLastError(void);

void offloadMalloc(void** pointer, size_t size);
void offloadFree(void* pointer);
void offloadMallocHost(void** pointer, size_t size);
void offloadFreeHost(void* pointer);

/* Those without a stream first wait for all streams of the device, as on CUDA's default stream, and then for their own
 * work. */
void offloadMemset(void* pointer, int value, size_t size);
void offloadMemsetAsync(void* pointer, int value, size_t size, offloadStream_t stream);
void offloadMemcpyHtoD(void* on_device, const void* on_host, size_t size);
void offloadMemcpyDtoH(void* on_host, const void* on_device, size_t size);
void offloadMemcpyAsyncHtoD(void* on_device, const void* on_host, size_t size, offloadStream_t stream);
void offloadMemcpyAsyncDtoH(void* on_host, const void* on_device, size_t size, offloadStream_t stream);
void offloadMemcpyAsyncDtoD(void* destination, const void* source, size_t size, offloadStream_t stream);

void offloadStreamCreate(offloadStream_t* stream);
void offloadStreamDestroy(offloadStream_t stream);
void offloadStreamSynchronize(offloadStream_t stream);
void offloadStreamWaitEvent(offloadStream_t stream, offloadEvent_t event);

void offloadEventCreate(offloadEvent_t* event);
void offloadEventDestroy(offloadEvent_t event);
void offloadEventRecord(offloadEvent_t event, offloadStream_t stream);
void offloadEventSynchronize(offloadEvent_t event);
bool offloadEventQuery(offloadEvent_t event);

void offloadDeviceSynchronize(void);

/* OpenCL has neither symbols in device memory nor a heap for kernels, so these do nothing. */
void offloadMemcpyToSymbol(const void* symbol, const void* source, size_t size);
void offloadEnsureMallocHeapSize(size_t size);

#ifdef __cplusplus
}
#endif

#endif

/* Your own OpenCL C kernels on libxstream's streams and pointers, and the OpenCL objects behind those. */
#ifndef LIBXSTREAM_KERNEL_H
#define LIBXSTREAM_KERNEL_H

#include "libxstream.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct libxstream_kernel_t libxstream_kernel_t;

typedef enum {
  LIBXSTREAM_ARG_VALUE = 0,   /* `data` is the host address of a scalar, vector or struct of `size` bytes */
  LIBXSTREAM_ARG_POINTER = 1, /* `data` is a device pointer, anywhere in its allocation, or null; `size` is ignored */
  LIBXSTREAM_ARG_LOCAL = 2    /* `size` bytes of local memory for each group; `data` is ignored */
} libxstream_arg_kind_t;

typedef struct {
  libxstream_arg_kind_t kind;
  const void* data;
  size_t size;
} libxstream_arg_t;

/* Builds the kernel `name` of `source` for the active device, or takes it from the kernel cache. `options` go to the
 * OpenCL compiler and may be null. After LIBXSTREAM_ERROR_BUILD, the last error holds the compiler's messages. */
int libxstream_kernel_create(libxstream_kernel_t** kernel_p, const char* source, const char* name, const char* options);
/* Queued launches still run. */
int libxstream_kernel_destroy(libxstream_kernel_t* kernel);
/* The number of work-items in a group that the driver promises to run. */
int libxstream_kernel_max_group_size(libxstream_kernel_t* kernel, size_t* size);

/* Enqueues global_size[0] x ... work-items in 1 to 3 dimensions; a size of 0 does nothing. `group_size` must divide
 * them, or be null for the driver's choice. Values are copied before the call returns. The first launch with a pointer
 * that is not the start of its allocation compiles a second copy of the kernel. */
int libxstream_kernel_launch(libxstream_kernel_t* kernel, int ndims, const size_t* global_size,
                             const size_t* group_size, const libxstream_arg_t* args, int nargs,
                             libxstream_stream_t* stream);

/* Pointers to these are OpenCL's cl_context, cl_device_id, cl_command_queue and cl_mem. */
struct _cl_context;
struct _cl_device_id;
struct _cl_command_queue;
struct _cl_mem;

/* The objects are lent: do not release them. Any result pointer may be null. What you enqueue is part of the stream:
 * syncs, events and frees wait for it. */
int libxstream_stream_get_opencl(libxstream_stream_t* stream, struct _cl_context** context,
                                 struct _cl_device_id** device, struct _cl_command_queue** queue);
/* The buffer that holds dev_mem, until that is freed, and the bytes from its start to dev_mem. */
int libxstream_memdev_get_opencl(const void* dev_mem, struct _cl_mem** buffer, size_t* offset);

#ifdef __cplusplus
}
#endif

#endif

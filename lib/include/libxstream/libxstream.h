/* The interface of LIBXSTREAM 1.0, on the streams, events and memory of <libxstream.h>, which says what the functions
 * do. A program may include both. A function that returns int gives 0, or prints the cause once and gives a negative
 * code. */
#ifndef LIBXSTREAM_LIBXSTREAM_H
#define LIBXSTREAM_LIBXSTREAM_H

#include <libxstream.h>
#include <stdlib.h> /* programs compare the results with EXIT_SUCCESS */

#ifdef __cplusplus
#define LIBXSTREAM_DEFAULT_ARGUMENT(value) = value
extern "C" {
#else
#define LIBXSTREAM_DEFAULT_ARGUMENT(value)
#endif

/* -1 leaves a field to the environment or the default. Only `device` has an effect: it becomes the active device. */
typedef struct libxstream_init_config_t {
  int usm, device, verbosity;
} libxstream_init_config_t;

void libxstream_init_config_default(libxstream_init_config_t* config);
/* libxstream_init() with a configuration, which may be null. */
int libxstream_init_config(const libxstream_init_config_t* config);

int libxstream_device_count(int* ndevices);
/* The rank modulo the number of devices stands for the device of the rank on its node. */
int libxstream_device_set_active(int device_id);
int libxstream_device_sync(void);

/* For the last argument of libxstream_stream_create(). They are accepted, and all streams are alike. */
typedef enum libxstream_stream_flags_t {
  LIBXSTREAM_STREAM_DEFAULT = 0,
  LIBXSTREAM_STREAM_LOW = 1,
  LIBXSTREAM_STREAM_HIGH = 2,
  LIBXSTREAM_STREAM_PROFILING = 4
} libxstream_stream_flags_t;

/* Only checks the handle: LIBXSTREAM_PROFILE times the work of all streams. */
int libxstream_stream_set_profiling(libxstream_stream_t* stream);

int libxstream_event_sync(libxstream_event_t* event);

int libxstream_mem_allocate(void** dev_mem, size_t nbytes);
int libxstream_mem_deallocate(void* dev_mem);
int libxstream_mem_offset(void** dev_mem, void* other, size_t offset);
int libxstream_mem_info(size_t* mem_free, size_t* mem_total);
int libxstream_mem_host_allocate(void** host_mem, size_t nbytes,
                                 libxstream_stream_t* stream LIBXSTREAM_DEFAULT_ARGUMENT(NULL));
int libxstream_mem_host_deallocate(void* host_mem, libxstream_stream_t* stream LIBXSTREAM_DEFAULT_ARGUMENT(NULL));
int libxstream_mem_copy_h2d(const void* host_mem, void* dev_mem, size_t nbytes,
                            libxstream_stream_t* stream LIBXSTREAM_DEFAULT_ARGUMENT(NULL));
int libxstream_mem_copy_d2h(const void* dev_mem, void* host_mem, size_t nbytes,
                            libxstream_stream_t* stream LIBXSTREAM_DEFAULT_ARGUMENT(NULL));
int libxstream_mem_copy_d2d(const void* dev_source, void* dev_destination, size_t nbytes,
                            libxstream_stream_t* stream LIBXSTREAM_DEFAULT_ARGUMENT(NULL));
int libxstream_mem_zero(void* dev_mem, size_t offset, size_t nbytes,
                        libxstream_stream_t* stream LIBXSTREAM_DEFAULT_ARGUMENT(NULL));

#ifdef __cplusplus
/* Declared again, for the default argument. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
int libxstream_stream_create(libxstream_stream_t** stream_p, const char* name,
                             int priority = LIBXSTREAM_STREAM_DEFAULT);
}
#endif

#undef LIBXSTREAM_DEFAULT_ARGUMENT

#endif

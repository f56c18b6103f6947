/* Streams, events and device memory over OpenCL. Every function may be called from any thread.
 * A function that returns int gives LIBXSTREAM_SUCCESS or one of the negative codes below. */
#ifndef LIBXSTREAM_H
#define LIBXSTREAM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  LIBXSTREAM_SUCCESS = 0,
  LIBXSTREAM_ERROR_ARGUMENT = -1,      /* a bad pointer, handle, size or index; nothing changed */
  LIBXSTREAM_ERROR_NO_DEVICE = -2,     /* no usable device */
  LIBXSTREAM_ERROR_OUT_OF_MEMORY = -3, /* nothing changed */
  LIBXSTREAM_ERROR_UNSUPPORTED = -4,   /* the device cannot do this; nothing changed */
  LIBXSTREAM_ERROR_BUILD = -5,         /* a kernel did not compile, or failed its check; nothing changed */
  LIBXSTREAM_ERROR_DRIVER = -6,        /* OpenCL refused the call; nothing changed */
  LIBXSTREAM_ERROR_LOST_WORK = -7      /* queued work failed; the stream fails until it is reset or destroyed */
};

typedef int libxstream_bool_t;
typedef struct libxstream_stream_t libxstream_stream_t;
typedef struct libxstream_event_t libxstream_event_t;

/* The release, such as "0.1.0". */
const char* libxstream_version(void);
/* The cause of this thread's last failure, or "". Valid until this thread fails again or clears it. */
const char* libxstream_last_error(void);
void libxstream_clear_error(void);

/* Optional: fails if there is no usable device. The library starts by itself on first use. */
int libxstream_init(void);
/* Waits for all streams, empties the memory pools and saves the usage profile and trace. Live handles stay valid. */
int libxstream_finalize(void);
/* Tells the usage profile and the trace of a call that the program has just done on the host in the device's place.
 * `seconds` is 0 if it was not timed. */
void libxstream_profile_host_call(const char* routine, const char* reason, double seconds);

/* Succeeds with a count of 0 where there is no device; the last error then says why. */
int libxstream_get_ndevices(int* ndevices);
/* The name stays valid for as long as the process. */
int libxstream_get_device_name(int device_id, const char** name);
/* Chooses the device of new streams and allocations, for the whole process. */
int libxstream_set_active_device(int device_id);
/* Overrides the active device for the calling thread; -1 ends the override. */
int libxstream_set_thread_device(int device_id);
int libxstream_get_active_device(int* device_id);
/* Waits for every stream of the active device, whichever thread made it. */
int libxstream_device_synchronize(void);

/* Streams run in order. A null stream is the device's default stream, which waits for no other.
 * A smaller priority is more urgent, and -1 is the default. `name` may be null. */
int libxstream_stream_priority_range(int* least, int* greatest);
int libxstream_stream_create(libxstream_stream_t** stream_p, const char* name, int priority);
int libxstream_stream_destroy(libxstream_stream_t* stream);
int libxstream_stream_sync(libxstream_stream_t* stream);
/* Later work on the stream waits for the event's current record. */
int libxstream_stream_wait_event(libxstream_stream_t* stream, libxstream_event_t* event);
/* Makes a stream usable again after LIBXSTREAM_ERROR_LOST_WORK. What the lost work wrote is undefined. */
int libxstream_stream_reset(libxstream_stream_t* stream);

/* An event that was never recorded has occurred. `has_occurred` becomes 0 or 1. */
int libxstream_event_create(libxstream_event_t** event_p);
int libxstream_event_destroy(libxstream_event_t* event);
int libxstream_event_record(libxstream_event_t* event, libxstream_stream_t* stream);
int libxstream_event_query(libxstream_event_t* event, libxstream_bool_t* has_occurred);
int libxstream_event_synchronize(libxstream_event_t* event);
/* An event that also takes the device's time when it occurs. It costs more to record than a plain one. */
int libxstream_event_create_timed(libxstream_event_t** event_p);
/* Waits for two timed events of one device, and gives the time between them. It is negative if `end` came first. */
int libxstream_event_elapsed(libxstream_event_t* start, libxstream_event_t* end, double* seconds);

/* A device pointer allows arithmetic, but no access from the host. Null for 0 bytes, and on failure.
 * Memory may be freed while queued work still uses it. */
void* libxstream_memdev_allocate(size_t nbytes);
void libxstream_memdev_deallocate(void* dev_mem);
/* *dev_mem = other + offset bytes, checked against the allocation. */
int libxstream_memdev_set_ptr(void** dev_mem, void* other, size_t offset);
/* The active device's memory, and what this process has left of it. Either pointer may be null. */
int libxstream_memdev_info(size_t* mem_free, size_t* mem_total);

/* Pinned host memory for the stream's device, usable at once. */
int libxstream_memhst_allocate(void** host_mem, size_t nbytes, libxstream_stream_t* stream);
int libxstream_memhst_deallocate(void* host_mem, libxstream_stream_t* stream);

/* The source comes first. Copies with pinned memory are asynchronous; those with other host memory
 * are complete on return. */
int libxstream_memcpy_h2d(const void* host_mem, void* dev_mem, size_t nbytes, libxstream_stream_t* stream);
int libxstream_memcpy_d2h(const void* dev_mem, void* host_mem, size_t nbytes, libxstream_stream_t* stream);
int libxstream_memcpy_d2d(const void* devmem_src, void* devmem_dst, size_t nbytes, libxstream_stream_t* stream);
int libxstream_memset_zero(void* dev_mem, size_t offset, size_t nbytes, libxstream_stream_t* stream);

#ifdef __cplusplus
}
#endif

#endif

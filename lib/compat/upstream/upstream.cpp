// The functions of LIBXSTREAM 1.0 that have another name or prototype than ours.
#include "api/handles.hpp"
#include "api/status.hpp"
#include "libxstream/libxstream.h"
#include "libxstream_dbcsr.h"

using xs::api::reported;

void libxstream_init_config_default(libxstream_init_config_t* config) {
  if (config != nullptr) *config = {-1, -1, -1};
}

int libxstream_init_config(const libxstream_init_config_t* config) {
  return reported(config != nullptr && config->device >= 0 ? libxstream_set_active_device(config->device)
                                                           : libxstream_init());
}

// CP2K counts and chooses devices as DBCSR does.
int libxstream_device_count(int* ndevices) { return c_dbcsr_acc_get_ndevices(ndevices); }

int libxstream_device_set_active(int device_id) { return c_dbcsr_acc_set_active_device(device_id); }

int libxstream_device_sync(void) { return c_dbcsr_acc_device_synchronize(); }

int libxstream_stream_set_profiling(libxstream_stream_t* stream) {
  return reported(__func__, [&] { xs::api::stream_of(stream); });
}

int libxstream_event_sync(libxstream_event_t* event) { return c_dbcsr_acc_event_synchronize(event); }

int libxstream_mem_allocate(void** dev_mem, size_t nbytes) { return c_dbcsr_acc_dev_mem_allocate(dev_mem, nbytes); }

int libxstream_mem_deallocate(void* dev_mem) { return c_dbcsr_acc_dev_mem_deallocate(dev_mem); }

int libxstream_mem_offset(void** dev_mem, void* other, size_t offset) {
  return c_dbcsr_acc_dev_mem_set_ptr(dev_mem, other, offset);
}

int libxstream_mem_info(size_t* mem_free, size_t* mem_total) { return c_dbcsr_acc_dev_mem_info(mem_free, mem_total); }

int libxstream_mem_host_allocate(void** host_mem, size_t nbytes, libxstream_stream_t* stream) {
  return c_dbcsr_acc_host_mem_allocate(host_mem, nbytes, stream);
}

int libxstream_mem_host_deallocate(void* host_mem, libxstream_stream_t* stream) {
  return c_dbcsr_acc_host_mem_deallocate(host_mem, stream);
}

int libxstream_mem_copy_h2d(const void* host_mem, void* dev_mem, size_t nbytes, libxstream_stream_t* stream) {
  return c_dbcsr_acc_memcpy_h2d(host_mem, dev_mem, nbytes, stream);
}

int libxstream_mem_copy_d2h(const void* dev_mem, void* host_mem, size_t nbytes, libxstream_stream_t* stream) {
  return c_dbcsr_acc_memcpy_d2h(dev_mem, host_mem, nbytes, stream);
}

int libxstream_mem_copy_d2d(const void* dev_source, void* dev_destination, size_t nbytes, libxstream_stream_t* stream) {
  return c_dbcsr_acc_memcpy_d2d(dev_source, dev_destination, nbytes, stream);
}

int libxstream_mem_zero(void* dev_mem, size_t offset, size_t nbytes, libxstream_stream_t* stream) {
  return c_dbcsr_acc_memset_zero(dev_mem, offset, nbytes, stream);
}

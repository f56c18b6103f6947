// DBCSR's devices, streams, events and memory.
#include "api/status.hpp"
#include "compat/dbcsr/translation.hpp"
#include "libxstream_dbcsr.h"
#include "runtime/memory/memory.hpp"
#include "runtime/runtime.hpp"
#include "smm/warm_up.hpp"
#include "support/log.hpp"

using xs::runtime;
using xs::api::output;
using xs::api::reported;
using xs::dbcsr::as_event;
using xs::dbcsr::as_stream;

int c_dbcsr_acc_init(void) {
  return reported(__func__, [] {
    if (xs::settings().dbcsr_wants_g2g) {
      xs::fail(xs::Status::unsupported,
               "DBCSR_USE_ACC_G2G would hand device pointers to MPI, which cannot read "
               "OpenCL memory; unset it");
    }
    xs::warn_if_on_unasked_cpu("DBCSR's stacks run");
    xs::smm::warm_up_active_gpu();
  });
}

int c_dbcsr_acc_finalize(void) { return reported(libxstream_finalize()); }

void c_dbcsr_acc_clear_errors(void) { libxstream_clear_error(); }

int c_dbcsr_acc_get_ndevices(int* ndevices) {
  return reported(__func__, [&] {
    output(ndevices, "ndevices") = runtime().device_count();
    if (*ndevices == 0) xs::warn_once(runtime().selection().why_none);
  });
}

// DBCSR passes -1 when it runs without a device.
int c_dbcsr_acc_set_active_device(int device_id) {
  if (device_id == -1) return LIBXSTREAM_SUCCESS;
  return reported(__func__, [&] { runtime().set_active_device(runtime().id_meant_by(device_id)); });
}

int c_dbcsr_acc_device_synchronize(void) { return reported(libxstream_device_synchronize()); }

int c_dbcsr_acc_stream_priority_range(int* least, int* greatest) {
  return libxstream_stream_priority_range(least, greatest);
}

int c_dbcsr_acc_stream_create(void** stream_p, const char* name, int priority) {
  libxstream_stream_t* stream = nullptr;
  const int status = reported(libxstream_stream_create(stream_p != nullptr ? &stream : nullptr, name, priority));
  if (stream != nullptr) *stream_p = stream;
  return status;
}

int c_dbcsr_acc_stream_destroy(void* stream) { return reported(libxstream_stream_destroy(as_stream(stream))); }

int c_dbcsr_acc_stream_sync(void* stream) { return reported(libxstream_stream_sync(as_stream(stream))); }

int c_dbcsr_acc_stream_wait_event(void* stream, void* event) {
  return reported(libxstream_stream_wait_event(as_stream(stream), as_event(event)));
}

int c_dbcsr_acc_event_create(void** event_p) {
  libxstream_event_t* event = nullptr;
  const int status = reported(libxstream_event_create(event_p != nullptr ? &event : nullptr));
  if (event != nullptr) *event_p = event;
  return status;
}

int c_dbcsr_acc_event_destroy(void* event) { return reported(libxstream_event_destroy(as_event(event))); }

int c_dbcsr_acc_event_record(void* event, void* stream) {
  return reported(libxstream_event_record(as_event(event), as_stream(stream)));
}

int c_dbcsr_acc_event_query(void* event, c_dbcsr_acc_bool_t* has_occurred) {
  return reported(libxstream_event_query(as_event(event), has_occurred));
}

int c_dbcsr_acc_event_synchronize(void* event) { return reported(libxstream_event_synchronize(as_event(event))); }

int c_dbcsr_acc_dev_mem_allocate(void** dev_mem, size_t nbytes) {
  return reported(__func__, [&] {
    void*& pointer = output(dev_mem, "dev_mem");
    pointer = xs::memory().allocate(runtime().active_device(), nbytes, xs::Placement::device);
  });
}

int c_dbcsr_acc_dev_mem_deallocate(void* dev_mem) {
  return reported(__func__, [&] { xs::memory().free(dev_mem, xs::Placement::device); });
}

int c_dbcsr_acc_dev_mem_set_ptr(void** dev_mem, void* other, size_t lb) {
  const int status = reported(libxstream_memdev_set_ptr(dev_mem, other, lb));
  // DBCSR ignores the status, and must not go on with the pointer that it had before.
  if (status != LIBXSTREAM_SUCCESS && dev_mem != nullptr) *dev_mem = nullptr;
  return status;
}

int c_dbcsr_acc_dev_mem_info(size_t* mem_free, size_t* mem_total) {
  const int status = libxstream_memdev_info(mem_free, mem_total);
  if (status != LIBXSTREAM_ERROR_NO_DEVICE) return reported(status);
  // DBCSR's tracing asks even when it runs without a device.
  if (mem_free != nullptr) *mem_free = 0;
  if (mem_total != nullptr) *mem_total = 0;
  return LIBXSTREAM_SUCCESS;
}

int c_dbcsr_acc_host_mem_allocate(void** host_mem, size_t nbytes, void* stream) {
  return reported(libxstream_memhst_allocate(host_mem, nbytes, as_stream(stream)));
}

int c_dbcsr_acc_host_mem_deallocate(void* host_mem, void* stream) {
  return reported(libxstream_memhst_deallocate(host_mem, as_stream(stream)));
}

int c_dbcsr_acc_memcpy_h2d(const void* host_mem, void* dev_mem, size_t nbytes, void* stream) {
  return reported(libxstream_memcpy_h2d(host_mem, dev_mem, nbytes, as_stream(stream)));
}

int c_dbcsr_acc_memcpy_d2h(const void* dev_mem, void* host_mem, size_t nbytes, void* stream) {
  return reported(libxstream_memcpy_d2h(dev_mem, host_mem, nbytes, as_stream(stream)));
}

int c_dbcsr_acc_memcpy_d2d(const void* devmem_src, void* devmem_dst, size_t nbytes, void* stream) {
  return reported(libxstream_memcpy_d2d(devmem_src, devmem_dst, nbytes, as_stream(stream)));
}

int c_dbcsr_acc_memset_zero(void* dev_mem, size_t offset, size_t nbytes, void* stream) {
  return reported(libxstream_memset_zero(dev_mem, offset, nbytes, as_stream(stream)));
}

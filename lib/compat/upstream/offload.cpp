// CP2K's offload runtime.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "api/handles.hpp"
#include "api/status.hpp"
#include "compat/dbcsr/translation.hpp"
#include "libxstream/libxstream_cp2k.h"
#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/runtime.hpp"

using xs::api::guarded;
using xs::api::output;
using xs::dbcsr::as_event;
using xs::dbcsr::as_stream;

namespace {

const char* remedy_for(offloadError_t error) {
  switch (error) {
    case LIBXSTREAM_ERROR_ARGUMENT:
      return "The calling program has passed a bad argument";
    case LIBXSTREAM_ERROR_NO_DEVICE:
      return "Run xsinfo on this node: it says why there is no device";
    case LIBXSTREAM_ERROR_OUT_OF_MEMORY:
      return "Spread the job over more GPUs, or put fewer ranks on each";
    default:
      return "Run `xsinfo --check` on this node to test the device and its driver";
  }
}

// The caller would go on with a wrong result.
void require(int status) {
  if (status == LIBXSTREAM_SUCCESS) return;
  std::fprintf(stderr, "libxstream: %s\n", offloadGetErrorName(status));
  std::abort();
}

template <class Call>
void on_default_stream(const char* function, const void* on_device, size_t size, const Call& call) {
  if (size == 0) return;
  const auto synchronize = [&] { xs::memory().view(on_device, size, "the device memory").device->synchronize(); };
  require(guarded(function, synchronize));
  call();
  require(guarded(function, synchronize));
}

}  // namespace

const char* offloadGetErrorName(offloadError_t error) {
  if (error == offloadSuccess) return "success";
  thread_local std::array<char, 2700> text;
  const char* cause = libxstream_last_error();
  std::snprintf(text.data(), text.size(), "%s. %s", *cause != '\0' ? cause : "a call has failed", remedy_for(error));
  return text.data();
}

offloadError_t offloadGetLastError(void) { return offloadSuccess; }

void offloadMalloc(void** pointer, size_t size) {
  require(guarded(__func__, [&] {
    void*& allocated = output(pointer, "pointer");
    allocated = xs::memory().allocate(xs::runtime().active_device(), size, xs::Placement::device);
  }));
}

void offloadFree(void* pointer) {
  require(guarded(__func__, [&] { xs::memory().free(pointer, xs::Placement::device); }));
}

void offloadMallocHost(void** pointer, size_t size) { require(libxstream_memhst_allocate(pointer, size, nullptr)); }

void offloadFreeHost(void* pointer) { require(libxstream_memhst_deallocate(pointer, nullptr)); }

void offloadMemset(void* pointer, int value, size_t size) {
  on_default_stream(__func__, pointer, size, [&] { offloadMemsetAsync(pointer, value, size, nullptr); });
}

void offloadMemsetAsync(void* pointer, int value, size_t size, offloadStream_t stream) {
  require(guarded(__func__, [&] {
    if (size == 0) return;
    const xs::BufferView to = xs::memory().view(pointer, size, "the destination");
    xs::fill(*xs::api::stream_of(as_stream(stream), to.device), to, size, static_cast<unsigned char>(value));
  }));
}

void offloadMemcpyHtoD(void* on_device, const void* on_host, size_t size) {
  on_default_stream(__func__, on_device, size, [&] { offloadMemcpyAsyncHtoD(on_device, on_host, size, nullptr); });
}

void offloadMemcpyDtoH(void* on_host, const void* on_device, size_t size) {
  on_default_stream(__func__, on_device, size, [&] { offloadMemcpyAsyncDtoH(on_host, on_device, size, nullptr); });
}

void offloadMemcpyAsyncHtoD(void* on_device, const void* on_host, size_t size, offloadStream_t stream) {
  require(libxstream_memcpy_h2d(on_host, on_device, size, as_stream(stream)));
}

void offloadMemcpyAsyncDtoH(void* on_host, const void* on_device, size_t size, offloadStream_t stream) {
  require(libxstream_memcpy_d2h(on_device, on_host, size, as_stream(stream)));
}

void offloadMemcpyAsyncDtoD(void* destination, const void* source, size_t size, offloadStream_t stream) {
  require(libxstream_memcpy_d2d(source, destination, size, as_stream(stream)));
}

void offloadStreamCreate(offloadStream_t* stream) {
  libxstream_stream_t* created = nullptr;
  require(libxstream_stream_create(stream != nullptr ? &created : nullptr, "offload", -1));
  if (stream != nullptr) *stream = created;
}

// Destroying a stream forgets that it has lost work, so that is asked first.
void offloadStreamDestroy(offloadStream_t stream) {
  if (stream != nullptr) offloadStreamSynchronize(stream);
  require(libxstream_stream_destroy(as_stream(stream)));
}

void offloadStreamSynchronize(offloadStream_t stream) { require(libxstream_stream_sync(as_stream(stream))); }

void offloadStreamWaitEvent(offloadStream_t stream, offloadEvent_t event) {
  require(libxstream_stream_wait_event(as_stream(stream), as_event(event)));
}

void offloadEventCreate(offloadEvent_t* event) {
  libxstream_event_t* created = nullptr;
  require(libxstream_event_create(event != nullptr ? &created : nullptr));
  if (event != nullptr) *event = created;
}

void offloadEventDestroy(offloadEvent_t event) { require(libxstream_event_destroy(as_event(event))); }

void offloadEventRecord(offloadEvent_t event, offloadStream_t stream) {
  require(libxstream_event_record(as_event(event), as_stream(stream)));
}

void offloadEventSynchronize(offloadEvent_t event) { require(libxstream_event_synchronize(as_event(event))); }

bool offloadEventQuery(offloadEvent_t event) {
  libxstream_bool_t has_occurred = 0;
  require(libxstream_event_query(as_event(event), &has_occurred));
  return has_occurred != 0;
}

void offloadDeviceSynchronize(void) { require(libxstream_device_synchronize()); }

void offloadMemcpyToSymbol(const void* /*symbol*/, const void* /*source*/, size_t /*size*/) {}

void offloadEnsureMallocHeapSize(size_t /*size*/) {}

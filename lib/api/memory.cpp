#include "runtime/memory/memory.hpp"

#include <algorithm>
#include <limits>

#include "api/handles.hpp"
#include "api/status.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/runtime.hpp"

using xs::BufferView;
using xs::memory;
using xs::Placement;
using xs::runtime;
using xs::api::guarded;
using xs::api::output;
using xs::api::stream_of;

void* libxstream_memdev_allocate(size_t nbytes) {
  void* pointer = nullptr;
  guarded(__func__, [&] {
    if (nbytes > 0) pointer = memory().allocate(runtime().active_device(), nbytes, Placement::device);
  });
  return pointer;
}

void libxstream_memdev_deallocate(void* dev_mem) {
  guarded(__func__, [&] { memory().free(dev_mem, Placement::device); });
}

int libxstream_memdev_set_ptr(void** dev_mem, void* other, size_t offset) {
  return guarded(__func__, [&] {
    if (other != nullptr || offset > 0) static_cast<void>(memory().view(other, offset, "the pointer"));
    output(dev_mem, "dev_mem") = static_cast<std::byte*>(other) + offset;
  });
}

int libxstream_memdev_info(size_t* mem_free, size_t* mem_total) {
  return guarded(__func__, [&] {
    const std::size_t index = runtime().active_index();
    const std::size_t total = runtime().inventory().devices[index].memory;
    xs::Device* device = runtime().find_open(index);
    if (mem_free != nullptr)
      *mem_free = total - (device != nullptr ? std::min(total, device->device_pool().bytes_in_use()) : 0);
    if (mem_total != nullptr) *mem_total = total;
  });
}

int libxstream_memhst_allocate(void** host_mem, size_t nbytes, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    void*& pointer = output(host_mem, "host_mem");
    pointer = memory().allocate(stream_of(stream)->device(), nbytes, Placement::pinned_host);
  });
}

// The stream is not looked at: DBCSR may have destroyed it already.
int libxstream_memhst_deallocate(void* host_mem, libxstream_stream_t* /*stream*/) {
  return guarded(__func__, [&] { memory().free(host_mem, Placement::pinned_host); });
}

int libxstream_memcpy_h2d(const void* host_mem, void* dev_mem, size_t nbytes, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    if (nbytes == 0) return;
    const BufferView to = memory().view(dev_mem, nbytes, "the destination");
    xs::upload(*stream_of(stream, to.device), host_mem, to, nbytes);
  });
}

int libxstream_memcpy_d2h(const void* dev_mem, void* host_mem, size_t nbytes, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    if (nbytes == 0) return;
    const BufferView from = memory().view(dev_mem, nbytes, "the source");
    xs::download(*stream_of(stream, from.device), from, host_mem, nbytes);
  });
}

int libxstream_memcpy_d2d(const void* devmem_src, void* devmem_dst, size_t nbytes, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    if (nbytes == 0) return;
    const BufferView from = memory().view(devmem_src, nbytes, "the source");
    const BufferView to = memory().view(devmem_dst, nbytes, "the destination");
    xs::copy(*stream_of(stream, from.device), from, to, nbytes);
  });
}

int libxstream_memset_zero(void* dev_mem, size_t offset, size_t nbytes, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    if (nbytes == 0) return;
    const std::size_t end = offset + std::min(nbytes, std::numeric_limits<std::size_t>::max() - offset);
    const BufferView to = memory().view(dev_mem, end, "the destination").advanced(offset);
    xs::fill_zero(*stream_of(stream, to.device), to, nbytes);
  });
}

#include "compat/gspar/translation.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/log.hpp"

using xs::fail;
using xs::Status;
using xs::patterns::HostArrays;

namespace GSPar::Driver::OpenCL {
namespace {

using detail::Access;
using detail::MemoryState;
using detail::translated;

std::unique_ptr<MemoryState> new_state(const Device* device, const HostArrays& host, MemoryState state) {
  state.is_read_only = state.is_read_only || state.is_host_const;
  if (state.is_read_only && state.is_write_only)
    fail(Status::argument, "memory cannot be both read-only and write-only");
  state.mirror = std::make_shared<xs::patterns::Mirror>(Access::open(device), host);
  state.gpu = Access::id_of(*device);
  return std::make_unique<MemoryState>(std::move(state));
}

}  // namespace

MemoryObject* Device::allocate(std::size_t bytes, const void* host, bool is_const, bool is_read_only,
                               bool is_write_only) {
  return translated("malloc", [&] {
    const HostArrays array{const_cast<void*>(host), nullptr, bytes, 1};
    return new MemoryObject(new_state(this, array, {nullptr, is_const, is_read_only, is_write_only}));
  });
}

ChunkedMemoryObject* Device::allocate_chunks(std::size_t chunks, std::size_t bytes, const void* const* hosts,
                                             bool is_const, bool is_read_only, bool is_write_only) {
  return translated("mallocChunked", [&] {
    const HostArrays arrays{nullptr, const_cast<void* const*>(hosts), bytes, chunks};
    return new ChunkedMemoryObject(new_state(this, arrays, {nullptr, is_const, is_read_only, is_write_only}));
  });
}

BaseMemoryObject::BaseMemoryObject(std::unique_ptr<MemoryState> state) : state_(std::move(state)) {}

// The host memory is often deleted next.
BaseMemoryObject::~BaseMemoryObject() {
  try {
    waitAsync();
  } catch (const std::exception& error) {
    xs::report_error_once(error.what());
  }
  xs::as_guest([&] { state_.reset(); });
}

void BaseMemoryObject::copy(bool is_in, std::size_t chunk, ExecutionFlow* flow, bool waits) {
  translated(is_in ? "copyIn" : "copyOut", [&] {
    if (!is_in && state_->is_host_const)
      fail(Status::argument, "the host memory is const, so nothing can be copied out");
    const xs::patterns::Mirror& mirror = *state_->mirror;
    const bool is_whole = chunk == kAllChunks;
    const HostArrays host = is_whole ? mirror.host : HostArrays{mirror.host.at(chunk), nullptr, mirror.host.bytes_each};
    host.check("the host memory");
    xs::Stream& stream = Access::stream_of(flow, mirror.device());
    for (std::size_t index = 0; index < host.count && host.bytes_each > 0; ++index) {
      const xs::BufferView view = mirror.view().advanced((is_whole ? index : chunk) * host.bytes_each);
      if (state_->is_pinned && !waits) {
        xs::require_same_device(stream, view, "the memory");
        xs::start_pageable_transfer(stream, is_in, host.at(index), view, host.bytes_each);
      } else if (is_in) {
        xs::upload(stream, host.at(index), view, host.bytes_each);
      } else {
        xs::download(stream, view, host.at(index), host.bytes_each);
      }
    }
    waits ? stream.synchronize() : pending_->record(stream);
  });
}

void BaseMemoryObject::pinHostMemory() { state_->is_pinned = true; }

std::size_t BaseMemoryObject::getSize() const { return state_->mirror->host.bytes(); }

bool BaseMemoryObject::isReadOnly() const { return state_->is_read_only; }

bool BaseMemoryObject::isWriteOnly() const { return state_->is_write_only; }

cl_mem BaseMemoryObject::getBaseMemoryObject() const {
  return translated(__func__, [&] { return state_->mirror->lend(); });
}

MemoryObject::MemoryObject(std::unique_ptr<MemoryState> state) : BaseMemoryObject(std::move(state)) {}

void* MemoryObject::getHostPointer() const { return state_->mirror->host.single; }

void MemoryObject::bind(const void* host, std::size_t bytes, bool is_const) {
  translated("bindTo", [&] {
    const std::size_t capacity = state_->mirror->capacity();
    if (bytes > capacity) fail(Status::argument, "{} bytes do not fit into device memory of {}", bytes, capacity);
    state_->mirror->host = {const_cast<void*>(host), nullptr, bytes, 1};
    state_->is_host_const = is_const;
  });
}

ChunkedMemoryObject::ChunkedMemoryObject(std::unique_ptr<MemoryState> state) : BaseMemoryObject(std::move(state)) {}

std::size_t ChunkedMemoryObject::getChunkSize() const { return state_->mirror->host.bytes_each; }

unsigned ChunkedMemoryObject::getChunkCount() const { return static_cast<unsigned>(state_->mirror->host.count); }

std::size_t ChunkedMemoryObject::checked(std::size_t chunk) const {
  if (chunk < getChunkCount()) return chunk;
  throw Exception(xs::formatted("there is no chunk {} among {}", chunk, getChunkCount()), "copy");
}

}  // namespace GSPar::Driver::OpenCL

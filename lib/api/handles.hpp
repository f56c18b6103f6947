#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "libxstream.h"
#include "runtime/element_type.hpp"
#include "runtime/error.hpp"
#include "runtime/stream/event.hpp"
#include "runtime/stream/stream.hpp"

namespace xs::api {

// A handle is a serial number, not an address. All tables draw from this one sequence, so a destroyed handle, or one of
// another kind, never names an object.
std::uintptr_t next_handle();

template <class Handle, class Object>
class HandleTable {
 public:
  explicit HandleTable(const char* noun) : noun_(noun) {}

  Handle* add(std::shared_ptr<Object> object) {
    const std::lock_guard lock(mutex_);
    auto* handle = reinterpret_cast<Handle*>(next_handle());  // NOLINT(performance-no-int-to-ptr): never dereferenced
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<Object> get(Handle* handle) const {
    const std::shared_lock lock(mutex_);
    return find(handle)->second;
  }

  std::shared_ptr<Object> remove(Handle* handle) {
    const std::lock_guard lock(mutex_);
    return std::move(objects_.extract(find(handle)).mapped());
  }

 private:
  auto find(Handle* handle) const {
    const auto found = objects_.find(handle);
    if (found != objects_.end()) return found;
    if (handle == nullptr) fail(Status::argument, "the {} is null", noun_);
    fail(Status::argument, "the {} {} is unknown, or was destroyed", noun_, static_cast<const void*>(handle));
  }

  const char* noun_;
  mutable std::shared_mutex mutex_;
  std::unordered_map<Handle*, std::shared_ptr<Object>> objects_;
};

HandleTable<libxstream_stream_t, Stream>& streams();
HandleTable<libxstream_event_t, Event>& events();

// A null handle is the default stream of `home`, or of the active device if there is no `home`.
std::shared_ptr<Stream> stream_of(libxstream_stream_t* handle, Device* home = nullptr);

// Fails unless `code` is a libxstream_type_t.
ElementType element_type(int code);

}  // namespace xs::api

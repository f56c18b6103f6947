#include "api/handles.hpp"

#include <atomic>

#include "runtime/runtime.hpp"
#include "support/immortal.hpp"

namespace xs::api {
namespace {

struct Tables {
  HandleTable<libxstream_stream_t, Stream> streams{"stream"};
  HandleTable<libxstream_event_t, Event> events{"event"};
};

}  // namespace

// The numbers are aligned as malloc's pointers are, and above the small integers that a caller may pass by mistake.
std::uintptr_t next_handle() {
  static std::atomic<std::uintptr_t> next = 0x1000;
  return next.fetch_add(16);
}

HandleTable<libxstream_stream_t, Stream>& streams() { return immortal<Tables>().streams; }

HandleTable<libxstream_event_t, Event>& events() { return immortal<Tables>().events; }

std::shared_ptr<Stream> stream_of(libxstream_stream_t* handle, Device* home) {
  if (handle != nullptr) return streams().get(handle);
  return (home != nullptr ? *home : runtime().active_device()).default_stream();
}

ElementType element_type(int code) {
  for (const ElementType type : kElementTypes) {
    if (static_cast<int>(type) == code) return type;
  }
  fail(Status::argument, "{} is no data type", code);
}

}  // namespace xs::api

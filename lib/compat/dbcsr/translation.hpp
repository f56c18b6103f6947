#pragma once

#include "api/status.hpp"
#include "libxstream.h"

namespace xs::dbcsr {

inline libxstream_stream_t* as_stream(void* handle) { return static_cast<libxstream_stream_t*>(handle); }
inline libxstream_event_t* as_event(void* handle) { return static_cast<libxstream_event_t*>(handle); }

// DBCSR aborts or falls back without a word about the cause, so a failure is printed here.
int reported(int status) noexcept;

template <class Body>
int reported(const char* function, const Body& body) noexcept {
  return reported(api::guarded(function, body));
}

}  // namespace xs::dbcsr

#pragma once

#include "libxstream.h"

namespace xs::dbcsr {

inline libxstream_stream_t* as_stream(void* handle) { return static_cast<libxstream_stream_t*>(handle); }
inline libxstream_event_t* as_event(void* handle) { return static_cast<libxstream_event_t*>(handle); }

}  // namespace xs::dbcsr

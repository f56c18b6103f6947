#include "api/handles.hpp"
#include "api/status.hpp"
#include "runtime/runtime.hpp"

using xs::api::events;
using xs::api::guarded;
using xs::api::output;
using xs::api::stream_of;
using xs::api::streams;

// OpenCL 1.2 has no priorities, so the range has one value, and any priority is accepted and ignored.
int libxstream_stream_priority_range(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = 0;
  return LIBXSTREAM_SUCCESS;
}

int libxstream_stream_create(libxstream_stream_t** stream_p, const char* name, int /*priority*/) {
  return guarded(__func__, [&] {
    libxstream_stream_t*& handle = output(stream_p, "stream_p");
    handle = streams().add(xs::runtime().active_device().create_stream(name != nullptr ? name : ""));
  });
}

int libxstream_stream_destroy(libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    if (stream == nullptr) return;
    const auto removed = streams().remove(stream);
    removed->device().retire_stream(removed);
  });
}

int libxstream_stream_sync(libxstream_stream_t* stream) {
  return guarded(__func__, [&] { stream_of(stream)->synchronize(); });
}

int libxstream_stream_reset(libxstream_stream_t* stream) {
  return guarded(__func__, [&] { stream_of(stream)->reset(); });
}

int libxstream_stream_wait_event(libxstream_stream_t* stream, libxstream_event_t* event) {
  return guarded(__func__, [&] { events().get(event)->hold_back(*stream_of(stream)); });
}

int libxstream_event_create(libxstream_event_t** event_p) {
  return guarded(__func__, [&] {
    libxstream_event_t*& handle = output(event_p, "event_p");
    handle = events().add(std::make_shared<xs::Event>());
  });
}

int libxstream_event_create_timed(libxstream_event_t** event_p) {
  return guarded(__func__, [&] {
    libxstream_event_t*& handle = output(event_p, "event_p");
    handle = events().add(std::make_shared<xs::Event>(true));
  });
}

int libxstream_event_elapsed(libxstream_event_t* start, libxstream_event_t* end, double* seconds) {
  return guarded(__func__, [&] {
    double& result = output(seconds, "seconds");
    result = events().get(end)->seconds_since(*events().get(start));
  });
}

int libxstream_event_destroy(libxstream_event_t* event) {
  return guarded(__func__, [&] {
    if (event != nullptr) events().remove(event);
  });
}

int libxstream_event_record(libxstream_event_t* event, libxstream_stream_t* stream) {
  return guarded(__func__, [&] { events().get(event)->record(*stream_of(stream)); });
}

int libxstream_event_query(libxstream_event_t* event, libxstream_bool_t* has_occurred) {
  return guarded(__func__, [&] { output(has_occurred, "has_occurred") = events().get(event)->has_occurred() ? 1 : 0; });
}

int libxstream_event_synchronize(libxstream_event_t* event) {
  return guarded(__func__, [&] { events().get(event)->synchronize(); });
}

// Translates exceptions into status codes.
#pragma once

#include "libxstream.h"
#include "runtime/error.hpp"
#include "runtime/profile/span.hpp"
#include "support/guest.hpp"

namespace xs::api {

// Inside a catch block: makes the exception this thread's last error, and returns its code.
int record_failure(const char* function) noexcept;

template <class Body>
int guarded(const char* function, const Body& body) noexcept {
  return as_guest([&]() -> int {
    const Span span(Activity::call, function);
    try {
      body();
      return LIBXSTREAM_SUCCESS;
    } catch (const std::exception&) {
      return record_failure(function);
    }
  });
}

// Also prints a failure. For interfaces whose callers never ask libxstream_last_error() for the cause.
int reported(int status) noexcept;

template <class Body>
int reported(const char* function, const Body& body) noexcept {
  return reported(guarded(function, body));
}

// An argument through which a result is returned.
template <class T>
T& output(T* pointer, const char* name) {
  if (pointer == nullptr) fail(Status::argument, "{} is null", name);
  return *pointer;
}

}  // namespace xs::api

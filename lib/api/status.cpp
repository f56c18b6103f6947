#include "api/status.hpp"

#include <array>
#include <cstdio>

#include "runtime/profile/profile.hpp"
#include "runtime/settings.hpp"
#include "support/log.hpp"

namespace {

// A plain array works when memory has run out, and in exit handlers. It has room for a message with a compiler's log.
thread_local std::array<char, 2560> last_error = {};

}  // namespace

int xs::api::record_failure(const char* function) noexcept {
  try {
    const Error error = current_error();
    std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, error.what());
    if (is_verbose(Verbosity::device)) report_error_once(last_error.data());
    return static_cast<int>(error.status());
  } catch (const std::exception&) {
    std::snprintf(last_error.data(), last_error.size(), "%s: out of host memory", function);
    return LIBXSTREAM_ERROR_OUT_OF_MEMORY;
  }
}

int xs::api::reported(int status) noexcept {
  if (status != LIBXSTREAM_SUCCESS) guarded(__func__, [] { report_error_once(last_error.data()); });
  return status;
}

const char* libxstream_last_error(void) { return last_error.data(); }

void libxstream_clear_error(void) { last_error[0] = '\0'; }

// Outside guarded(), so that in the trace the host's work ends here, and not inside a call.
void libxstream_profile_host_call(const char* routine, const char* reason, double seconds) {
  if (routine == nullptr || reason == nullptr) return;
  xs::as_guest([&] { xs::count_host_call({.routine = routine, .reason = reason}, 0, seconds > 0 ? seconds : 0); });
}

const char* libxstream_version(void) { return LIBXSTREAM_VERSION; }

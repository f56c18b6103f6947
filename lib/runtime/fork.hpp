// A child that is forked after OpenCL has started has none of the driver's threads, so its calls would hang.
#pragma once

#include <pthread.h>

#include <atomic>

namespace xs {

inline constexpr const char* kForkedChild = "OpenCL does not work in a process that was forked after it had started";

inline std::atomic<bool> is_forked_child = false;

inline void watch_for_forks() {
  [[maybe_unused]] static const int registered = ::pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
}

}  // namespace xs

// A child that is forked after OpenCL has started has none of the driver's threads, so its calls would hang.
#pragma once

#include <atomic>

namespace xs {

inline constexpr const char* kForkedChild = "OpenCL does not work in a process that was forked after it had started";

// Not inline, since each layer would then have a copy of its own that is never set.
extern std::atomic<bool> is_forked_child;

}  // namespace xs

#pragma once

#include "runtime/element_type.hpp"
#include "runtime/program/kernel.hpp"

namespace xs::apps {

// What no kernel on the device can beat, as measured there.
struct Limits {
  struct Bound {
    double seconds;
    const char* cause;  // "launch", "memory" or "flops"
  };

  [[nodiscard]] Bound bound(double bytes, double flops) const;

  double launch_seconds = 0;
  double bytes_per_second = 0;  // of a copy on the device, read plus written
  double flops_per_second = 0;  // in the precision of the type
};

Limits measure_limits(Stream& stream, ElementType type);

Kernel empty_kernel(Device& device);

}  // namespace xs::apps

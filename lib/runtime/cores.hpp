#pragma once

#include <sched.h>

namespace xs {

// The cores that this thread may use, which a launcher may have narrowed.
inline int usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace xs

// The way of every kernel into a stream's queue.
#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/opencl.hpp"

namespace xs {

class Stream;

struct Launch {
  cl_kernel kernel;
  std::string_view name;
  cl_uint dimensions;
  const std::size_t* items;
  const std::size_t* group;  // null leaves it to the driver
};

// Returns OpenCL's code. `event` may be null. Where DeviceInfo::serializes_launches, the launch runs after the last one
// of its name, on whichever stream and in whichever context that was. Streams that may be held up take no part: the
// user event could be waiting for the very launch that waits for its turn.
cl_int enqueue_launch(const Stream& stream, cl_command_queue queue, const Launch& launch, cl_event* event);

// A launch that is remembered for its turn keeps its queue and context alive.
void forget_finished_launches();

}  // namespace xs

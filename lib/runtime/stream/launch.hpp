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

  // Returns OpenCL's code. `after` and `event` may be null.
  cl_int enqueue(cl_command_queue queue, cl_event after, cl_event* event) const {
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, items, group, after != nullptr ? 1 : 0,
                                  after != nullptr ? &after : nullptr, event);
  }
};

// Kernels enter a stream's queue through here, inside Stream::submit(), so that the driver's quirks apply to them.
cl_int enqueue_launch(const Stream& stream, cl_command_queue queue, const Launch& launch, cl_event* event);

}  // namespace xs

// For first-use checks. Our parts of users' programs take plain pointers, without the offsets that xs::Kernel adds.
#pragma once

#include <type_traits>

#include "runtime/stream/launch.hpp"
#include "select/known_answer.hpp"
#include "user_kernels/user_kernel.hpp"

namespace xs::gspar {

// Each argument is a KnownArray or a value.
template <class... Arguments>
void launch_own(Stream& stream, const cl::Program& program, const char* name, const user_kernels::Range& range,
                const Arguments&... arguments) {
  cl::Kernel kernel(program, name);
  cl_uint index = 0;
  const auto set = [&]<class T>(const T& argument) {
    if constexpr (std::is_same_v<T, KnownArray>) {
      const BufferView view = argument.view();
      kernel.setArg(index++, sizeof(cl_mem), &view.buffer);
    } else {
      kernel.setArg(index++, argument);
    }
  };
  (set(arguments), ...);
  const Launch launch{kernel(), name, range.dimensions, range.items.data(), range.group.data()};
  stream.submit("clEnqueueNDRangeKernel",
                [&](cl_command_queue queue) { return enqueue_launch(stream, queue, launch, nullptr); });
}

}  // namespace xs::gspar

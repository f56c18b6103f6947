// Builds users' OpenCL C, and the copy of a kernel that accepts pointers into the middle of a buffer.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "libxstream_kernel.h"
#include "runtime/device/device.hpp"

namespace xs::user_kernels {

// A parameter as the kernel declares it.
struct Declared {
  libxstream_arg_kind_t kind = LIBXSTREAM_ARG_VALUE;
  bool is_constant = false;  // a pointer to `constant` memory
  std::string type;
  std::string name;
  std::size_t element_size = 0;  // of a built-in type, or of what points to one; else 0
};

struct BuiltKernel {
  cl::Program program;
  std::vector<Declared> parameters;
};

BuiltKernel build_kernel(Device& device, const ProgramSource& source, const std::string& name);

// OpenCL passes whole buffers only, and a sub-buffer must begin at a multiple of up to 512 bytes. So this builds a
// kernel that takes one more `ulong` for each pointer, after all other parameters, and adds those bytes to it.
cl::Kernel build_with_offsets(Device& device, const ProgramSource& source, const cl::Kernel& original,
                              std::span<const Declared> parameters);

}  // namespace xs::user_kernels

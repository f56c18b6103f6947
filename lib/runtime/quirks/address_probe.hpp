#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "runtime/opencl.hpp"
#include "runtime/program/program_cache.hpp"

namespace xs {

class Device;

// NVIDIA's driver spends about 1.5 us more on a launch that has buffer arguments, a quarter of a small stack's time.
// Its buffers stay in place unless they are migrated, so there a kernel gets a null buffer, with the device address as
// its offset. OpenCL does not promise that this works, so it is tested on the device before the first use.
// Can go when launches are no slower under LIBXSTREAM_ADDRESSES=0.
class AddressProbe {
 public:
  explicit AddressProbe(Device& device, ProgramSource source = default_source())
      : device_(device), source_(std::move(source)) {}
  static ProgramSource default_source();

  // Runs a kernel on the buffer, and waits for it. Returns 0 at once where kernels must be given the buffer itself.
  std::uint64_t address_of(const cl::CommandQueue& queue, const cl::Buffer& buffer);

 private:
  bool passes_test(const cl::CommandQueue& queue);
  std::uint64_t locate(const cl::CommandQueue& queue, cl_mem buffer, cl_long offset, bool reads);

  Device& device_;
  ProgramSource source_;
  std::mutex mutex_;
  std::optional<bool> works_;
  cl::Kernel kernel_;
  cl::Buffer result_;
};

}  // namespace xs

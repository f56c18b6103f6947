#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "runtime/opencl.hpp"
#include "runtime/program/program_cache.hpp"

namespace xs {

class Device;

// NVIDIA's driver spends about 1.5 us more on a launch that names buffers, which is a quarter of a small stack's
// time. It moves a buffer only when told to, so there kernels get a null buffer and the device address as their offset.
// OpenCL promises none of this, so it is tested on the device before the first use.
class AddressProbe {
 public:
  explicit AddressProbe(Device& device, ProgramSource source = default_source())
      : device_(device), source_(std::move(source)) {}
  static ProgramSource default_source();

  // Uses the buffer in a kernel, and waits. 0, without a use, where kernels must be given the buffer itself.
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

#pragma once

#include <cstdint>
#include <mutex>

#include "runtime/opencl.hpp"

namespace xs {

class Device;

// NVIDIA's driver spends about 1.5 us more on a launch that names buffers, which is a quarter of a small stack's
// time. It never moves a buffer, so there kernels get a null buffer and the device address as their offset.
class AddressProbe {
 public:
  explicit AddressProbe(Device& device) : device_(device) {}

  [[nodiscard]] bool applies() const;
  // Uses the buffer in a kernel, and waits.
  std::uint64_t address_of(const cl::CommandQueue& queue, const cl::Buffer& buffer);

 private:
  Device& device_;
  std::mutex mutex_;
  cl::Kernel kernel_;
  cl::Buffer result_;
};

}  // namespace xs

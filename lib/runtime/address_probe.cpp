#include "runtime/address_probe.hpp"

#include <utility>

#include "runtime/device.hpp"
#include "runtime/settings.hpp"

namespace xs {

// In a borrowed context we let go of buffers without waiting, so the driver must know which kernels use them.
bool AddressProbe::applies() const {
  return device_.info().nvidia_sm >= 80 && device_.owns_context() && settings().launch_by_address;
}

std::uint64_t AddressProbe::address_of(const cl::CommandQueue& queue, const cl::Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  if (kernel_() == nullptr) {
    ProgramSource source{"the address probe", "", ""};
    kernel_ = cl::Kernel(device_.programs().get(source.add({"runtime/address.cl"})), "address_of");
  }
  // It is kept only after a success, since its allocation may be what fails.
  cl::Buffer result = std::exchange(result_, cl::Buffer());
  if (result() == nullptr) result = cl::Buffer(device_.context(), CL_MEM_READ_WRITE, sizeof(cl_ulong));
  kernel_.setArg(0, buffer);
  kernel_.setArg(1, result);
  queue.enqueueNDRangeKernel(kernel_, cl::NullRange, cl::NDRange(1));
  cl_ulong address = 0;
  queue.enqueueReadBuffer(result, CL_TRUE, 0, sizeof address, &address);
  result_ = std::move(result);
  return address;
}

}  // namespace xs

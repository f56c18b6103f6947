#include "runtime/address_probe.hpp"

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
    result_ = cl::Buffer(device_.context(), CL_MEM_READ_WRITE, sizeof(cl_ulong));
    ProgramSource source{"the address probe", "", ""};
    kernel_ = cl::Kernel(device_.programs().get(source.add({"runtime/address.cl"})), "address_of");
  }
  kernel_.setArg(0, buffer);
  kernel_.setArg(1, result_);
  queue.enqueueNDRangeKernel(kernel_, cl::NullRange, cl::NDRange(1));
  cl_ulong address = 0;
  queue.enqueueReadBuffer(result_, CL_TRUE, 0, sizeof address, &address);
  return address;
}

}  // namespace xs

#include "runtime/quirks/address_probe.hpp"

#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/settings.hpp"
#include "support/log.hpp"

namespace xs {

ProgramSource AddressProbe::default_source() {
  return ProgramSource{"the address probe", "", ""}.add({"runtime/address.cl"});
}

std::uint64_t AddressProbe::address_of(const cl::CommandQueue& queue, const cl::Buffer& buffer) {
  // In another library's context we release buffers without waiting. That is safe only if the driver sees them as
  // kernel arguments.
  if (!device_.info().quirks.launches_by_address || !device_.owns_context() || !settings().launch_by_address) return 0;
  const std::lock_guard lock(mutex_);
  if (!works_) {
    try {
      works_ = passes_test(queue);
    } catch (const std::exception&) {
      if (current_error().status() == Status::out_of_memory) throw;
      works_ = false;
    }
    if (!*works_ && is_verbose(Verbosity::device))
      log_line(formatted("launching by address does not work on {}, so kernels get buffers", device_.info().name));
  }
  return *works_ ? locate(queue, buffer(), 0, false) : 0;
}

// A stray access would destroy the context, so the test reads through the address only as its last step.
bool AddressProbe::passes_test(const cl::CommandQueue& queue) {
  kernel_ = cl::Kernel(device_.programs().get(source_), "locate");
  constexpr cl_ulong kFirst = 0x0123456789abcdef, kSecond = ~kFirst;
  const cl::Buffer buffer(device_.context(), CL_MEM_READ_WRITE, sizeof kFirst);
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof kFirst, &kFirst);
  const std::uint64_t address = locate(queue, buffer(), 0, false);
  const auto offset = static_cast<cl_long>(address / sizeof kFirst);
  if (address == 0 || address % sizeof(cl_double2) != 0 || locate(queue, nullptr, offset, false) != address)
    return false;

  const cl::CommandQueue other(device_.context(), device_.info().handle);
  other.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof kSecond, &kSecond);
  return locate(other, buffer(), 0, false) == address && locate(queue, nullptr, offset, true) == kSecond;
}

std::uint64_t AddressProbe::locate(const cl::CommandQueue& queue, cl_mem buffer, cl_long offset, bool reads) {
  // Drivers allocate on first use, so the result buffer may be what fails. It is kept for reuse only after a success.
  cl::Buffer result = std::exchange(result_, cl::Buffer());
  if (result() == nullptr) result = cl::Buffer(device_.context(), CL_MEM_READ_WRITE, sizeof(cl_ulong));
  kernel_.setArg(0, sizeof(cl_mem), &buffer);
  kernel_.setArg(1, offset);
  kernel_.setArg(2, cl_int{reads});
  kernel_.setArg(3, result);
  queue.enqueueNDRangeKernel(kernel_, cl::NullRange, cl::NDRange(1));
  cl_ulong found = 0;
  queue.enqueueReadBuffer(result, CL_TRUE, 0, sizeof found, &found);
  result_ = std::move(result);
  return found;
}

}  // namespace xs

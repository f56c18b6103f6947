#include "robustness/faulty_driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace xs::test {

FaultyDriver& driver() {
  static auto* const driver = new FaultyDriver;  // exit handlers still call OpenCL
  return *driver;
}

void FaultyDriver::arm(Fault fault, long n) {
  const std::lock_guard lock(mutex_);
  fault_ = fault;
  countdown_ = n;
  has_struck_ = false;
}

bool FaultyDriver::disarm() {
  const std::lock_guard lock(mutex_);
  countdown_ = 0;
  return std::exchange(has_struck_, false);
}

bool FaultyDriver::has_struck() {
  const std::lock_guard lock(mutex_);
  return has_struck_;
}

void FaultyDriver::without_faults(const std::function<void()>& calls) {
  is_paused_ = true;
  calls();
  is_paused_ = false;
}

void FaultyDriver::miscompile(std::string from, std::string to, int programs) {
  const std::lock_guard lock(mutex_);
  from_ = std::move(from);
  to_ = std::move(to);
  miscompilations_ = programs;
}

int FaultyDriver::miscompilations_left() {
  const std::lock_guard lock(mutex_);
  return miscompilations_;
}

std::string FaultyDriver::as_compiled(std::string source) {
  const std::lock_guard lock(mutex_);
  const std::size_t at = source.find(from_);
  if (miscompilations_ == 0 || at == std::string::npos) return source;
  --miscompilations_;
  return source.replace(at, from_.size(), to_);
}

bool FaultyDriver::strikes(Fault fault) {
  const std::lock_guard lock(mutex_);
  if (is_paused_ || fault != fault_ || countdown_ == 0 || --countdown_ > 0) return false;
  return has_struck_ = true;
}

bool FaultyDriver::refuses_to_build() {
  const std::lock_guard lock(mutex_);
  return strikes(Fault::broken_compiler) || (fault_ == Fault::broken_compiler && has_struck_);
}

long FaultyDriver::live_references() {
  const std::lock_guard lock(mutex_);
  long sum = 0;
  for (const auto& [handle, count] : references_) sum += count;
  return sum;
}

void FaultyDriver::count(const void* handle, int change) {
  const std::lock_guard lock(mutex_);
  if ((references_[handle] += change) != 0) return;
  references_.erase(handle);
  failed_.erase(handle);
  doomed_kernels_.erase(handle);
}

void FaultyDriver::adopt(const void* handle, bool has_failed) {
  const std::lock_guard lock(mutex_);
  count(handle, 1);
  if (has_failed) failed_.insert(handle);
}

bool FaultyDriver::has_failed(const void* handle) {
  const std::lock_guard lock(mutex_);
  return failed_.contains(handle);
}

void FaultyDriver::bind(cl_kernel kernel, const void* argument) {
  const void* buffer = nullptr;
  std::memcpy(&buffer, argument, sizeof buffer);
  const std::lock_guard lock(mutex_);
  if (failed_.contains(buffer)) doomed_kernels_.insert(kernel);
}

cl_int FaultyDriver::enqueue(const Command& command, const std::function<cl_int()>& real) {
  std::unique_lock lock(mutex_);
  if (refuses()) return CL_OUT_OF_RESOURCES;
  const auto is_failed = [&](const void* handle) { return failed_.contains(handle); };
  if (doomed_kernels_.erase(command.objects[0]) > 0 ||
      std::any_of(command.objects.begin(), command.objects.end(), is_failed)) {
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  const bool is_lost = is_failed(command.queue) ||
                       std::any_of(command.waits, command.waits + command.wait_count, is_failed) ||
                       strikes(Fault::lost_command);
  if (is_lost && command.is_blocking) {
    failed_.erase(command.queue);
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  if (is_lost) failed_.insert(command.queue);
  lock.unlock();
  static const auto mark =
      reinterpret_cast<decltype(&clEnqueueMarkerWithWaitList)>(::dlsym(RTLD_NEXT, "clEnqueueMarkerWithWaitList"));
  const cl_int code = is_lost ? mark(command.queue, 0, nullptr, command.event) : real();
  if (code == CL_SUCCESS && command.event != nullptr) adopt(*command.event, is_lost);
  return code;
}

cl_int FaultyDriver::finish(cl_command_queue queue, cl_int real_code) {
  const std::lock_guard lock(mutex_);
  return failed_.erase(queue) > 0 ? CL_OUT_OF_RESOURCES : real_code;
}

cl_int FaultyDriver::wait(std::span<const cl_event> events, cl_int real_code) {
  if (std::any_of(events.begin(), events.end(), [&](cl_event event) { return has_failed(event); }))
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return refuses() ? CL_OUT_OF_RESOURCES : real_code;
}

}  // namespace xs::test

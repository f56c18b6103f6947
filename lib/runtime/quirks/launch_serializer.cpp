#include "runtime/quirks/launch_serializer.hpp"

#include <utility>

#include "runtime/device/device.hpp"
#include "support/immortal.hpp"

namespace xs {

LaunchSerializer& LaunchSerializer::instance() { return immortal<LaunchSerializer>(); }

cl_int LaunchSerializer::enqueue(const Stream& stream, cl_command_queue queue, const Launch& launch, cl_event* event) {
  // Such a stream may wait for a user event that the program sets only after a later launch has finished. If that
  // launch waited for this one, both would hang.
  if (stream.has_external_dependencies()) return launch.enqueue(queue, nullptr, event);

  cl_context context = stream.device().context()();
  const std::lock_guard lock(mutex_);
  LastLaunch& last = last_[std::string(launch.name)];
  cl_event earlier = last.is_pending() ? last.event() : nullptr;
  if (earlier != nullptr && last.context != context) {
    // A queue cannot wait for an event of another context, so the host waits.
    const cl_int code = clWaitForEvents(1, &earlier);
    if (code != CL_SUCCESS && last.is_pending()) return code;
    earlier = nullptr;
  }
  // OpenCL requires a flush of a queue before another waits for its event. The event has kept that queue alive.
  if (earlier != nullptr && last.queue != queue) {
    if (const cl_int code = clFlush(last.queue); code != CL_SUCCESS) return code;
  }
  cl::Event launched;
  if (const cl_int code = launch.enqueue(queue, earlier, &launched()); code != CL_SUCCESS) return code;
  if (event != nullptr && clRetainEvent(launched()) == CL_SUCCESS) *event = launched();
  // Another thread may have shared the queue since the test above.
  if (stream.has_external_dependencies()) return CL_SUCCESS;
  std::swap(last.event(), launched());  // an assignment could throw, although the kernel is already queued
  last.context = context;
  last.queue = queue;
  return CL_SUCCESS;
}

void LaunchSerializer::forget_finished() {
  const std::lock_guard lock(mutex_);
  std::erase_if(last_, [](const auto& entry) { return !entry.second.is_pending(); });
}

}  // namespace xs

#include "runtime/stream/launch.hpp"

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "runtime/device/device.hpp"
#include "support/immortal.hpp"

namespace xs {
namespace {

cl_int enqueue_after(cl_event earlier, cl_command_queue queue, const Launch& launch, cl_event* event) {
  const bool waits = earlier != nullptr;
  return clEnqueueNDRangeKernel(queue, launch.kernel, launch.dimensions, nullptr, launch.items, launch.group,
                                waits ? 1 : 0, waits ? &earlier : nullptr, event);
}

// One for the process, like the cache in PoCL that needs it.
class LaunchSerializer {
 public:
  cl_int enqueue(const Stream& stream, cl_command_queue queue, const Launch& launch, cl_event* event) {
    cl_context context = stream.device().context()();
    const std::lock_guard lock(mutex_);
    LastLaunch& last = last_[std::string(launch.name)];
    cl_event earlier = last.is_pending() ? last.event() : nullptr;
    if (earlier != nullptr && last.context != context) {
      // An event means nothing to another context, so the host does the waiting.
      const cl_int code = clWaitForEvents(1, &earlier);
      if (code != CL_SUCCESS && last.is_pending()) return code;
      earlier = nullptr;
    }
    // A queue may wait for another's event only once that one has been flushed. The event keeps it alive.
    if (earlier != nullptr && last.queue != queue) {
      if (const cl_int code = clFlush(last.queue); code != CL_SUCCESS) return code;
    }
    cl::Event launched;
    if (const cl_int code = enqueue_after(earlier, queue, launch, &launched()); code != CL_SUCCESS) return code;
    if (event != nullptr && clRetainEvent(launched()) == CL_SUCCESS) *event = launched();
    // Another thread may have shared the queue since the caller asked.
    if (stream.has_external_dependencies()) return CL_SUCCESS;
    std::swap(last.event(), launched());  // an assignment could throw, and the kernel is queued
    last.context = context;
    last.queue = queue;
    return CL_SUCCESS;
  }

  void forget_finished() {
    const std::lock_guard lock(mutex_);
    std::erase_if(last_, [](const auto& entry) { return !entry.second.is_pending(); });
  }

 private:
  struct LastLaunch {
    cl::Event event;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;

    [[nodiscard]] bool is_pending() const { return event() != nullptr && !has_ended(event); }
  };

  std::mutex mutex_;
  std::map<std::string, LastLaunch> last_;
};

}  // namespace

cl_int enqueue_launch(const Stream& stream, cl_command_queue queue, const Launch& launch, cl_event* event) {
  if (!stream.device().info().serializes_launches || stream.has_external_dependencies())
    return enqueue_after(nullptr, queue, launch, event);
  return immortal<LaunchSerializer>().enqueue(stream, queue, launch, event);
}

void forget_finished_launches() { immortal<LaunchSerializer>().forget_finished(); }

}  // namespace xs

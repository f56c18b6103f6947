#include "runtime/stream/event.hpp"

#include "runtime/error.hpp"

namespace xs {

bool Event::Record::poll() const {
  cl_int status = CL_COMPLETE;
  const cl_int code = clGetEventInfo(marker(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  check_cl(code, "clGetEventInfo");
  if (status < 0) health->lose_work("an event ended with " + describe_cl_code(status));
  health->throw_if_failed();
  return status == CL_COMPLETE;
}

void Event::Record::wait() const {
  if (const cl_int code = clWaitForEvents(1, &marker()); code != CL_SUCCESS) {
    health->lose_work("clWaitForEvents gave " + describe_cl_code(code));
  }
  health->throw_if_failed();
}

std::shared_ptr<const Event::Record> Event::latest() const {
  const std::lock_guard lock(mutex_);
  return record_;
}

void Event::record(Stream& stream) {
  auto record = std::make_shared<const Record>(
      Record{stream.mark(), stream.health(), &stream.device(), stream.has_external_dependencies()});
  const std::lock_guard lock(mutex_);
  record_.swap(record);
}

bool Event::has_occurred() const {
  const auto record = latest();
  return !record || record->poll();
}

void Event::synchronize() const {
  if (const auto record = latest()) record->wait();
}

void Event::hold_back(Stream& stream) const {
  stream.throw_if_failed();
  const auto record = latest();
  if (!record || record->health == stream.health() || record->poll()) return;
  // A queue cannot wait for an event of another context, so the host waits.
  if (record->device != &stream.device()) return record->wait();
  if (record->has_external_dependencies) stream.mark_external_dependencies();
  stream.submit("clEnqueueBarrierWithWaitList", [&](cl_command_queue queue) {
    return clEnqueueBarrierWithWaitList(queue, 1, &record->marker(), nullptr);
  });
}

void mark_for_timing(Stream& stream, cl_event* event) {
  if (event == nullptr) return;
  try {
    stream.submit("clEnqueueMarkerWithWaitList",
                  [&](cl_command_queue queue) { return clEnqueueMarkerWithWaitList(queue, 0, nullptr, event); });
  } catch (const std::exception&) {
    // The call may have written its results, so it must not be refused now. Lost work shows at the stream's next use.
  }
}

}  // namespace xs

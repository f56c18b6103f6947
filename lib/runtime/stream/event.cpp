#include "runtime/stream/event.hpp"

#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"

namespace xs {

bool Event::Record::poll() {
  if (marker() != nullptr && !has_passed) {
    cl_int status = CL_COMPLETE;
    const cl_int code = clGetEventInfo(marker(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    check_cl(code, "clGetEventInfo");
    if (status < 0) health->lose_work("an event ended with " + describe_cl_code(status));
    if (status == CL_COMPLETE) has_passed = true;
  }
  health->throw_if_failed();
  return marker() == nullptr || has_passed;
}

void Event::Record::wait() {
  if (marker() != nullptr && !has_passed && !is_forked_child) {
    const Span span = Span::for_wait();
    const cl_int code = clWaitForEvents(1, &marker());
    if (code != CL_SUCCESS) health->lose_work("clWaitForEvents gave " + describe_cl_code(code));
    has_passed = code == CL_SUCCESS;
  }
  health->throw_if_failed();
}

std::shared_ptr<Event::Record> Event::needed_record(const Stream* other_than) const {
  const std::lock_guard lock(mutex_);
  if (!record_ || (other_than != nullptr && record_->health == other_than->health())) return nullptr;
  was_ever_needed_ = true;
  // A stream that is gone has been waited for.
  if (const auto stream = std::exchange(record_->put_off_on, {}).lock()) {
    record_->marker = stream->fence();
    record_->has_external_dependencies = stream->has_external_dependencies();
  }
  return record_;
}

void Event::record(Stream& stream) {
  stream.throw_if_failed();
  auto record = std::make_shared<Record>();
  record->health = stream.health();
  record->device = &stream.device();
  record->has_external_dependencies = stream.has_external_dependencies();
  const std::lock_guard lock(mutex_);
  if (is_timed_) {
    record->marker = take_time(stream);
  } else if (record->has_external_dependencies) {
    record->marker = stream.mark();
  } else if (record_ && !was_ever_needed_) {
    record->put_off_on = stream.weak_from_this();
    // Only a hint to start the work, which NVIDIA's driver does not need.
    if (!stream.device().info().quirks.has_slow_lock) stream.flush();
  } else {
    record->marker = stream.fence();
  }
  record_.swap(record);
}

bool Event::has_occurred() const {
  const auto record = needed_record();
  return !record || record->poll();
}

void Event::synchronize() const {
  if (const auto record = needed_record()) record->wait();
}

void Event::hold_back(Stream& stream) const {
  stream.throw_if_failed();
  const auto record = needed_record(&stream);
  if (!record || record->poll()) return;
  // A queue cannot wait for an event of another context, so the host waits.
  if (record->device != &stream.device()) return record->wait();
  if (record->has_external_dependencies) stream.mark_external_dependencies();
  stream.submit("clEnqueueBarrierWithWaitList", [&](cl_command_queue queue) {
    return clEnqueueBarrierWithWaitList(queue, 1, &record->marker(), nullptr);
  });
}

// The stream's own queue gives no times, since that would slow every command. So the time is taken on a second queue,
// between the work before this point and the work after it.
cl::Event Event::take_time(Stream& stream) {
  cl::Event stamp = stream.times().stamp_after(stream.mark());
  stream.submit("clEnqueueBarrierWithWaitList",
                [&](cl_command_queue own) { return clEnqueueBarrierWithWaitList(own, 1, &stamp(), nullptr); });
  return stamp;
}

double Event::seconds_since(const Event& start) const {
  const auto timed_record = [](const Event& event, const char* role) {
    if (!event.is_timed_) fail(Status::argument, "the {} event was not created as a timed one", role);
    const auto record = event.needed_record();
    if (!record) fail(Status::argument, "the {} event was never recorded", role);
    return record;
  };
  const auto first = timed_record(start, "start"), last = timed_record(*this, "end");
  if (first->device != last->device) fail(Status::argument, "the events were recorded on different devices");
  const auto time_of = [](Record& record) {
    record.wait();
    return record.marker.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  };
  return 1e-9 * static_cast<double>(static_cast<std::int64_t>(time_of(*last) - time_of(*first)));
}

}  // namespace xs

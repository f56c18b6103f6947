#include "runtime/stream/stream.hpp"

#include <algorithm>
#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/quirks/launch_serializer.hpp"
#include "runtime/stream/launch.hpp"

namespace xs {
namespace {

std::string cause_of(const char* call, cl_int code) { return formatted("{} gave {}", call, describe_cl_code(code)); }

}  // namespace

void StreamHealth::lose_work(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  if (!failed_) cause_ = cause;
  failed_ = true;
}

void StreamHealth::restore() {
  const std::lock_guard lock(mutex_);
  failed_ = false;
}

void StreamHealth::throw_failure() const {
  if (is_forked_child) throw Error(Status::unsupported, kForkedChild);
  const std::lock_guard lock(mutex_);
  fail(Status::lost_work,
       "work on stream '{}' was lost ({}); its results are undefined, so reset or destroy the stream", stream_name_,
       cause_);
}

Stream::Stream(Device& device, std::string name, cl::CommandQueue queue)
    : device_(device),
      driver_lock_(device.driver_lock()),
      name_(std::move(name)),
      has_external_dependencies_(queue() != nullptr),
      queue_(queue() != nullptr ? std::move(queue) : device.take_queue()),
      is_out_of_order_((queue_.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
      health_(std::make_shared<StreamHealth>(name_)),
      staging_(*this),
      scratch_(device),
      times_(*this, queue_) {}

void Stream::keep_order() {
  const cl_int code = clEnqueueBarrierWithWaitList(queue_(), 0, nullptr, nullptr);
  if (code != CL_SUCCESS) lose_work("clEnqueueBarrierWithWaitList", code);
}

cl_command_queue Stream::share_queue() {
  const std::lock_guard lock(fence_mutex_);
  is_shared_ = true;
  mark_external_dependencies();
  return queue_();
}

cl::Event Stream::mark() {
  throw_if_failed();
  cl::Event marker;
  queue_.enqueueMarkerWithWaitList(nullptr, &marker);
  flush();
  return marker;
}

cl::Event Stream::fence() {
  if (is_forked_child) return {};
  try {
    const std::lock_guard lock(fence_mutex_);
    const std::uint64_t submitted = submitted_.load(std::memory_order_acquire);
    if (submitted == drained_ && !is_shared_) return {};
    if (submitted == fenced_ && !is_shared_) return fence_;
    cl::Event marker;
    DriverLock::run(driver_lock(), [&] {
      queue_.enqueueMarkerWithWaitList(nullptr, &marker);
      queue_.flush();
    });
    if (is_shared_) return marker;
    cl::Event kept = marker;
    std::swap(fence_(), kept());  // an assignment could throw half-way
    fenced_ = submitted;
    return marker;
  } catch (const cl::Error&) {
    // Without a marker, wait instead: an idle stream needs no fence.
  }
  drain();
  return {};
}

void Stream::drop_passed_fence() {
  times_.collect();
  const std::lock_guard lock(fence_mutex_);
  if (fence_() == nullptr) return;
  const cl_int status = status_of(fence_);
  if (status < CL_COMPLETE) health_->lose_work("an event ended with " + describe_cl_code(status));
  if (status <= CL_COMPLETE) count_as_drained(fenced_);
}

bool Stream::is_known_idle() {
  const std::lock_guard lock(fence_mutex_);
  return !has_external_dependencies() && submitted_.load(std::memory_order_acquire) == drained_;
}

cl::CommandQueue Stream::reusable_queue() {
  return is_known_idle() && !health_->has_failed() ? queue_ : cl::CommandQueue();
}

void Stream::count_as_drained(std::uint64_t submitted) {
  drained_ = std::max(drained_, submitted);
  if (fenced_ <= drained_) const cl::Event passed = std::move(fence_);  // an assignment could throw
}

// A clFinish that fails may not have waited.
bool Stream::has_ended_after_all() {
  cl::Event marker;
  if (clEnqueueMarkerWithWaitList(queue_(), 0, nullptr, &marker()) != CL_SUCCESS)
    return clFinish(queue_()) == CL_SUCCESS;
  return clWaitForEvents(1, &marker()) == CL_SUCCESS || has_ended(marker);
}

void Stream::flush() {
  cl_int code = CL_SUCCESS;
  DriverLock::run(driver_lock(), [&] { code = clFlush(queue_()); });
  if (code != CL_SUCCESS) lose_work("clFlush", code);
}

void Stream::drain() {
  // DBCSR waits for all streams in each step of a multiplication, and most of them have had no work.
  if (is_forked_child || is_known_idle()) return;
  const Span span = Span::for_wait();
  const std::uint64_t submitted = submitted_.load(std::memory_order_acquire);
  if (const cl_int code = clFinish(queue_()); code != CL_SUCCESS) {
    health_->lose_work(cause_of("clFinish", code));
    if (!has_ended_after_all()) return;
  }
  if (device_.info().quirks.serializes_launches) LaunchSerializer::instance().forget_finished();
  const std::lock_guard lock(fence_mutex_);
  count_as_drained(submitted);
}

void Stream::synchronize() {
  drain();
  throw_if_failed();
}

void Stream::reset() {
  drain();
  health_->restore();
  submitted_.fetch_add(1);  // so that the driver is asked, even if the stream is idle
  synchronize();            // fails again if the fault has taken the whole context with it
}

void Stream::lose_work(const std::string& cause) {
  health_->lose_work(cause);
  throw_if_failed();
  throw Error(Status::lost_work, cause);  // another thread has just reset the stream
}

void Stream::lose_work(const char* call, cl_int code) { lose_work(cause_of(call, code)); }

cl_int enqueue_launch(const Stream& stream, cl_command_queue queue, const Launch& launch, cl_event* event) {
  if (stream.device().info().quirks.serializes_launches)
    return LaunchSerializer::instance().enqueue(stream, queue, launch, event);
  return launch.enqueue(queue, nullptr, event);
}

}  // namespace xs

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/fork.hpp"
#include "runtime/memory/scratch.hpp"
#include "runtime/memory/staging.hpp"
#include "runtime/opencl.hpp"
#include "runtime/profile/command_times.hpp"
#include "runtime/quirks/driver_lock.hpp"

namespace xs {

class Device;

// Whether a stream has lost work. Events share it, since they may outlive their stream.
class StreamHealth {
 public:
  explicit StreamHealth(std::string stream_name) : stream_name_(std::move(stream_name)) {}

  // The first cause is kept.
  void lose_work(const std::string& cause);
  void restore();
  [[nodiscard]] bool has_failed() const { return failed_; }
  void throw_if_failed() const {
    if (failed_.load(std::memory_order_acquire) || is_forked_child.load(std::memory_order_relaxed)) throw_failure();
  }

 private:
  [[noreturn]] void throw_failure() const;

  std::string stream_name_;
  mutable std::mutex mutex_;
  std::string cause_;
  std::atomic<bool> failed_ = false;
};

// An in-order queue. Any number of threads may use it at once.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  // `queue` is another library's, of the device's context. Without one, the stream makes its own.
  Stream(Device& device, std::string name, cl::CommandQueue queue = {});

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::shared_ptr<StreamHealth>& health() const { return health_; }
  Staging& staging() { return staging_; }
  ScratchCache& scratch() { return scratch_; }
  CommandTimes& times() { return times_; }

  // All work enters through here: `enqueue` takes the queue and returns OpenCL's code. Unless it `blocks`, another
  // thread may run it.
  template <class Enqueue>
  void submit(const char* call, const Enqueue& enqueue, bool blocks = false) {
    throw_if_failed();
    cl_int code = CL_SUCCESS;
    DriverLock::run(blocks ? nullptr : driver_lock(), [&] { code = enqueue(queue_()); });
    if (code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) lose_work(call, code);
    check_cl(code, call);
    submitted_.fetch_add(1, std::memory_order_release);
    if (is_out_of_order_) keep_order();
  }

  // Hands the queue to other OpenCL code. We cannot see that code's work, so fence() never again assumes an idle
  // stream.
  cl_command_queue share_queue();
  // Whether other OpenCL code could block this stream with a user event, in its queue or in one that it waits for. A
  // wait that the caller did not ask for could then hang.
  [[nodiscard]] bool has_external_dependencies() const { return has_external_dependencies_; }
  void mark_external_dependencies() { has_external_dependencies_ = true; }

  // For the library's own work, which Device::synchronize() neither waits for nor answers for.
  void make_private() { is_private_ = true; }
  [[nodiscard]] bool is_private() const { return is_private_; }

  // Flushes, and returns an event that completes after all the work so far.
  cl::Event mark();
  // Like mark(), but it returns null for an idle stream, and the same event until more is submitted. Never fails.
  cl::Event fence();
  void drop_passed_fence();
  // The queue of a stream that has ended, if it is as good as a new one. Else null.
  cl::CommandQueue reusable_queue();
  void flush();
  // Waits. A failure is kept in health() and not thrown.
  void drain();
  void synchronize();
  void reset();
  void throw_if_failed() const { health_->throw_if_failed(); }
  // Marks the stream as failed, and throws. For a call that fails after it has changed its results.
  [[noreturn]] void lose_work(const std::string& cause);

 private:
  [[noreturn]] void lose_work(const char* call, cl_int code);
  // A call on a queue that others can block might never return. A private stream's thread may have the lowest priority,
  // and must not hold up the calls of others.
  [[nodiscard]] DriverLock* driver_lock() const {
    return has_external_dependencies() || is_private() ? nullptr : driver_lock_;
  }
  void keep_order();
  bool has_ended_after_all();
  bool is_known_idle();
  void count_as_drained(std::uint64_t submitted);  // under fence_mutex_

  Device& device_;
  DriverLock* driver_lock_;
  std::string name_;
  std::atomic<bool> has_external_dependencies_;
  std::atomic<bool> is_private_ = false;
  cl::CommandQueue queue_;
  bool is_out_of_order_;
  std::shared_ptr<StreamHealth> health_;
  Staging staging_;
  ScratchCache scratch_;
  CommandTimes times_;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::mutex fence_mutex_;
  bool is_shared_ = false;
  std::uint64_t drained_ = 0;
  std::uint64_t fenced_ = 0;
  cl::Event fence_;
};

}  // namespace xs

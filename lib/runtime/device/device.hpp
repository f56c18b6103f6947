#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/device/device_info.hpp"
#include "runtime/memory/buffer_pool.hpp"
#include "runtime/program/program_cache.hpp"
#include "runtime/stream/stream.hpp"

namespace xs {

// A device in use: its context, and all that lives in it.
class Device {
 public:
  // `context` is another library's. Without one, the device makes its own.
  explicit Device(DeviceInfo info, cl::Context context = {});

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] bool owns_context() const { return owns_context_; }
  BufferPool& device_pool() { return device_pool_; }
  BufferPool& pinned_pool() { return pinned_pool_; }
  // Null where the driver needs none.
  DriverLock* driver_lock() { return info_.quirks.has_slow_lock ? &driver_lock_ : nullptr; }
  ProgramCache& programs() { return programs_; }

  std::shared_ptr<Stream> create_stream(std::string name, cl::CommandQueue queue = {});
  // Removes the stream from the device. It waits first, since synchronize() will no longer see the stream.
  void retire_stream(const std::shared_ptr<Stream>& stream);
  // The same without the wait, for another library's queue.
  void detach_stream(const std::shared_ptr<Stream>& stream);
  // For a new stream: the queue of a retired one, or a new queue.
  cl::CommandQueue take_queue();
  [[nodiscard]] const std::shared_ptr<Stream>& default_stream() const { return default_stream_; }

  // Waits for every stream, even if one of them has failed.
  void synchronize();
  // Events that complete when all the work queued so far has.
  std::vector<cl::Event> fence_all_streams();
  // Waits for the streams without external dependencies. A failure is kept in its stream and not thrown.
  void drain_own_streams();
  // Releases the fences that have completed, since an event keeps its queue alive.
  void drop_passed_fences();
  // Gives all memory and queues that are kept for reuse back to the driver. On a CPU, both pools draw on the same.
  void trim_pools();
  // Hands the streams' idle scratch memory to the pool.
  void release_scratch();

  // What a kernel family keeps for this device, made as T(device) on first use.
  template <class T>
  T& state() {
    static const std::size_t index = next_state_index();
    std::atomic<void*>& slot = states_.at(index);
    if (slot.load(std::memory_order_acquire) == nullptr) {
      const std::lock_guard lock(states_mutex_);
      if (slot == nullptr) slot = owned_states_.emplace_back(std::make_shared<T>(*this)).get();
    }
    return *static_cast<T*>(slot.load(std::memory_order_acquire));
  }

 private:
  static std::size_t next_state_index();
  std::vector<std::shared_ptr<Stream>> streams();

  DriverLock driver_lock_;
  DeviceInfo info_;
  bool owns_context_;
  cl::Context context_;
  BufferPool device_pool_;
  BufferPool pinned_pool_;
  ProgramCache programs_;
  std::mutex streams_mutex_;
  std::vector<std::shared_ptr<Stream>> streams_;
  std::vector<cl::CommandQueue> idle_queues_;  // under streams_mutex_
  std::shared_ptr<Stream> default_stream_;
  std::mutex states_mutex_;
  std::vector<std::shared_ptr<void>> owned_states_;
  std::array<std::atomic<void*>, 32> states_{};
};

// A stream that is retired with its owner.
class ScopedStream {
 public:
  ScopedStream(Device& device, std::string name) : stream_(device.create_stream(std::move(name))) {}
  ScopedStream(const ScopedStream&) = delete;
  ScopedStream& operator=(const ScopedStream&) = delete;
  ~ScopedStream();

  Stream& operator*() const { return *stream_; }
  Stream* operator->() const { return stream_.get(); }

 private:
  std::shared_ptr<Stream> stream_;
};

}  // namespace xs

#pragma once

#include <cstddef>
#include <deque>
#include <mutex>

#include "runtime/memory/buffer_pool.hpp"

namespace xs {

class Stream;

// Uploads small data, such as a sorted stack, for a stream's next kernels, without waiting for its earlier ones.
// Hold the lock from prepare() until those kernels are enqueued.
class Staging {
 public:
  explicit Staging(Stream& stream) : stream_(stream) {}

  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  // Pinned memory to fill. Waits only if the stream is many uploads behind.
  void* prepare(std::size_t bytes);
  // Enqueues the upload of what was prepared.
  BufferView upload(std::size_t bytes);
  // Returns all memory to the pools.
  void release();

 private:
  struct Slot {
    Block pinned;
    cl::Event uploaded;
  };

  Stream& stream_;
  std::mutex mutex_;
  std::deque<Slot> slots_;  // least recently used first
  Block on_device_;         // one is enough, since the stream runs in order
};

}  // namespace xs

// Temporary device memory for kernels. A stream runs in order, so its next call can reuse the memory without a wait.
#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "runtime/memory/buffer_pool.hpp"

namespace xs {

class Stream;

// The scratch memory that one stream keeps between calls.
class ScratchCache {
 public:
  explicit ScratchCache(Device& device);

  Block take(std::size_t bytes);
  void put_back(Block block);
  // Hands all that is idle to the device's pool.
  void release();

 private:
  Device& device_;
  std::mutex mutex_;
  std::vector<Block> idle_;  // the smallest first
};

// Valid for the work that is enqueued on `stream` while it lives. Its content is undefined.
class Scratch {
 public:
  Scratch(Stream& stream, std::size_t bytes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] BufferView view() const;

 private:
  Stream& stream_;
  std::size_t bytes_;
  Block block_;
};

}  // namespace xs

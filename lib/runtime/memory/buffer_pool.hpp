#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/memory/pinned_slabs.hpp"
#include "runtime/opencl.hpp"
#include "runtime/quirks/address_probe.hpp"

namespace xs {

class Device;

// A place in device memory, as kernel families take it.
struct BufferView {
  Device* device = nullptr;
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;       // bytes from `offset` to the end of the allocation
  std::uint64_t address = 0;  // of the buffer on the device, or 0 if kernels must be given the buffer

  [[nodiscard]] BufferView advanced(std::size_t bytes) const {
    return {device, buffer, offset + bytes, size - bytes, address};
  }
};

enum class Placement { device, pinned_host };

struct Block {
  cl::Buffer buffer;
  std::size_t capacity = 0;
  std::uint64_t address = 0;
  std::shared_ptr<void> host{};  // pinned memory has this in place of a buffer

  [[nodiscard]] BufferView view(Device& device, std::size_t size) const {
    return {&device, buffer(), 0, size, address};
  }
};

// Keeps freed buffers for reuse. One is handed out again only after the work that was queued when it was
// freed, on any stream, has ended.
class BufferPool {
 public:
  BufferPool(Device& device, Placement placement);

  Block acquire(std::size_t bytes);
  void release(Block block);
  // The block may be reused once `fences` have completed. This never waits, so the pool may stay over its bound until
  // the next release.
  void release(Block block, std::vector<cl::Event> fences);
  // Gives all freed buffers and idle scratch memory back to the driver.
  void trim();
  void drop_passed_fences();
  [[nodiscard]] std::size_t bytes_in_use() const;

 private:
  struct Freed {
    Block block;
    std::vector<cl::Event> fences;
  };

  std::optional<Block> reuse(std::size_t capacity);
  Block create(std::size_t capacity);
  Block ask_driver(std::size_t capacity);
  Block pin(std::size_t capacity);
  void shrink_to(std::size_t bytes, bool may_wait = true);

  Device& device_;
  Placement placement_;
  cl::CommandQueue queue_;  // for first uses and maps, which must not wait for the caller's work
  AddressProbe probe_;
  mutable std::mutex mutex_;
  std::map<std::size_t, std::deque<Freed>> freed_;
  std::size_t bytes_freed_ = 0;
  std::size_t bytes_in_use_ = 0;
  PinnedSlabs slabs_;
};

}  // namespace xs

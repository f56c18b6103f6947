// Host arrays, their copies on the device, and the way between the two.
#pragma once

#include <cstddef>
#include <optional>

#include "runtime/device/device.hpp"
#include "runtime/memory/memory.hpp"

namespace xs::patterns {

// One array, or several of one size, which lie end to end on the device. Nothing is owned.
struct HostArrays {
  void* single = nullptr;
  void* const* table = nullptr;  // read at each copy
  std::size_t bytes_each = 0;
  std::size_t count = 1;

  [[nodiscard]] void* at(std::size_t index) const { return table != nullptr ? table[index] : single; }
  // Fails if the product overflows.
  [[nodiscard]] std::size_t bytes() const;
  // Fails unless each array could be host memory.
  void check(const char* role) const;
};

// Device memory for host arrays. It starts as zeros and is padded, since kernels often run a little past their arrays.
class Mirror {
 public:
  Mirror(Device& device, const HostArrays& arrays);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const void* pointer() const { return memory_.get(); }
  [[nodiscard]] BufferView view() const { return memory_.view(); }
  [[nodiscard]] cl_mem lend() const { return memory().lend(pointer()).buffer; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  HostArrays host;  // of at most capacity() bytes

 private:
  Device& device_;
  std::size_t capacity_;
  OwnedMemory memory_;
};

// Copies a mirror to and from the device. The caller must wait for the stream after each round. Small arrays are packed
// in pinned memory, so that many of them take one asynchronous copy.
class Courier {
 public:
  // Allocates, if the arrays have grown.
  void prepare(const Mirror& mirror);
  void send(Stream& stream, const Mirror& mirror) const;
  void fetch(Stream& stream, const Mirror& mirror) const;
  // After fetch(), once the stream is idle.
  void deliver(const Mirror& mirror) const;

 private:
  [[nodiscard]] std::byte* packed() const { return static_cast<std::byte*>(pinned_->get()); }

  std::optional<OwnedMemory> pinned_;
  std::size_t capacity_ = 0;
  bool packs_ = false;
};

}  // namespace xs::patterns

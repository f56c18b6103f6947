#pragma once

#include <cstddef>
#include <memory>

#include "runtime/opencl.hpp"

namespace xs {

class Device;

// Host memory that the driver has pinned. The buffer behind it is never given to a command.
class PinnedRegion {
 public:
  // `queue` is for the map, which must not wait for the caller's work.
  PinnedRegion(const Device& device, cl::CommandQueue queue, std::size_t bytes);
  PinnedRegion(const PinnedRegion&) = delete;
  PinnedRegion& operator=(const PinnedRegion&) = delete;
  ~PinnedRegion();

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  std::shared_ptr<void> pages_;  // null where they are the driver's
  cl::CommandQueue mapped_on_;   // null where they are our own
  cl::Buffer buffer_;
  void* data_ = nullptr;
};

}  // namespace xs

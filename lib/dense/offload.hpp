// Level-3 calls on host memory: copies overlap with compute, and what does not fit the device is tiled.
#pragma once

#include <cstddef>

#include "blas/call.hpp"
#include "blas/host_transfer.hpp"
#include "runtime/device/device.hpp"

namespace xs::dense {

// For one thread at a time.
class Offload {
 public:
  explicit Offload(Device& device);

  // Where the routines run. Its user may enqueue work of its own.
  [[nodiscard]] Stream& stream() const { return *compute_; }

  // Complete on return. C may overlap A and B. Any failure but SpoiledResult leaves C as it was, and the object usable.
  void run(const blas::HostCall& call);
  // Bytes of device memory for the operands of one tile.
  void limit_memory(std::size_t bytes) { memory_limit_ = bytes; }

 private:
  void run_in_tiles(const blas::HostCall& call, std::size_t limit);
  void recover() noexcept;
  void run_whole(const blas::HostCall& call);

  ScopedStream compute_, copies_;
  std::size_t memory_limit_;
};

}  // namespace xs::dense

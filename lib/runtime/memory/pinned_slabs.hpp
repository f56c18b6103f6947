#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/memory/pinned_region.hpp"

namespace xs {

// Pinning costs half a millisecond even for one page, and DBCSR asks for eight small blocks for each thread. So small
// blocks are slots in a slab, which is unpinned with its last block.
class PinnedSlabs {
 public:
  static constexpr std::size_t kLargestSlot = std::size_t{512} << 10U;

  std::shared_ptr<void> take(const Device& device, const cl::CommandQueue& queue, std::size_t bytes);

 private:
  struct Slab;
  // Blocks share it, since they may outlive their pool.
  struct Lists {
    std::mutex mutex;
    std::map<std::size_t, std::vector<std::weak_ptr<Slab>>> with_free_slots;  // by the size of a slot
  };

  std::shared_ptr<Lists> lists_ = std::make_shared<Lists>();
};

}  // namespace xs

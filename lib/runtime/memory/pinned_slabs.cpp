#include "runtime/memory/pinned_slabs.hpp"

#include <algorithm>
#include <bit>

namespace xs {

struct PinnedSlabs::Slab {
  Slab(const Device& device, const cl::CommandQueue& queue, std::size_t slot, std::size_t count)
      : region(device, queue, slot * count) {
    while (count-- > 0) free_slots.push_back(region.data() + slot * count);
  }

  PinnedRegion region;
  std::vector<void*> free_slots;
};

std::shared_ptr<void> PinnedSlabs::take(const Device& device, const cl::CommandQueue& queue, std::size_t bytes) {
  constexpr std::size_t kPage = 4096, kLargestSlab = 8 * kLargestSlot, kMostSlots = 64;
  const std::size_t size = std::max(kPage, std::bit_ceil(bytes));
  std::unique_lock lock(lists_->mutex);
  std::vector<std::weak_ptr<Slab>>& open = lists_->with_free_slots[size];
  std::shared_ptr<Slab> slab;
  while (!open.empty() && !(slab = open.back().lock())) open.pop_back();
  if (!slab) {
    slab = std::make_shared<Slab>(device, queue, size, std::min(kMostSlots, kLargestSlab / size));
    open.push_back(slab);
  }
  void* slot = slab->free_slots.back();
  slab->free_slots.pop_back();
  if (slab->free_slots.empty()) open.pop_back();
  lock.unlock();
  return {slot, [lists = lists_, &open, slab](void* freed) {
            const std::lock_guard held(lists->mutex);
            try {
              if (slab->free_slots.empty()) open.push_back(slab);
              slab->free_slots.push_back(freed);
            } catch (const std::bad_alloc&) {
              // The slot stays unused for as long as its slab lives.
            }
          }};
}

}  // namespace xs

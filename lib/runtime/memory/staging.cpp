#include "runtime/memory/staging.hpp"

#include <bit>
#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs {
namespace {

void give_back(BufferPool& pool, Block& block) {
  if (block.capacity > 0) pool.release(std::exchange(block, {}));
}

void grow(BufferPool& pool, Block& block, std::size_t bytes) {
  if (block.capacity >= bytes) return;
  Block larger = pool.acquire(std::bit_ceil(bytes));
  give_back(pool, block);
  block = std::move(larger);
}

}  // namespace

void* Staging::prepare(std::size_t bytes) {
  // DBCSR has at most this many stacks in flight on a stream.
  constexpr std::size_t kMaxSlots = 8;
  const bool oldest_is_free =
      !slots_.empty() && (slots_.front().uploaded() == nullptr || has_ended(slots_.front().uploaded));
  if (oldest_is_free || slots_.size() == kMaxSlots) {
    if (!oldest_is_free) {
      const Span span = Span::for_wait();
      clWaitForEvents(1, &slots_.front().uploaded());
    }
    slots_.push_back({std::move(slots_.front().pinned), {}});
    slots_.pop_front();
  } else {
    slots_.emplace_back();
  }
  grow(stream_.device().pinned_pool(), slots_.back().pinned, bytes);
  grow(stream_.device().device_pool(), on_device_, bytes);
  return slots_.back().pinned.host.get();
}

BufferView Staging::upload(std::size_t bytes) {
  Slot& slot = slots_.back();
  const BufferView view = on_device_.view(stream_.device(), bytes);
  start_transfer(stream_, true, slot.pinned.host.get(), view, bytes, &slot.uploaded());
  return view;
}

void Staging::release() {
  const auto held = lock();
  for (Slot& slot : slots_) give_back(stream_.device().pinned_pool(), slot.pinned);
  slots_.clear();
  give_back(stream_.device().device_pool(), on_device_);
}

}  // namespace xs

#include "runtime/memory/scratch.hpp"

#include <algorithm>
#include <utility>

#include "runtime/device/device.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

// Bounds the memory that an idle stream holds. Further blocks go to the device's pool.
constexpr std::size_t kMaxIdleBlocks = 8;

auto first_with_room(std::vector<Block>& blocks, std::size_t bytes) {
  return std::find_if(blocks.begin(), blocks.end(), [&](const Block& block) { return block.capacity >= bytes; });
}

void give_to_pool(Device& device, Block block) {
  device.device_pool().release(std::move(block), device.fence_all_streams());
}

}  // namespace

ScratchCache::ScratchCache(Device& device) : device_(device) { idle_.reserve(kMaxIdleBlocks + 1); }

Block ScratchCache::take(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  const auto fitting = first_with_room(idle_, bytes);
  Block block;
  if (!idle_.empty()) {
    // If none fits, the largest is replaced, so that a series of growing calls does not accumulate blocks.
    const auto chosen = fitting == idle_.end() ? std::prev(fitting) : fitting;
    block = std::move(*chosen);
    idle_.erase(chosen);
  }
  lock.unlock();
  if (block.capacity >= bytes) return block;
  if (block.capacity > 0) give_to_pool(device_, std::move(block));
  return device_.device_pool().acquire(bytes);
}

void ScratchCache::put_back(Block block) {
  {
    const std::lock_guard lock(mutex_);
    const auto place = first_with_room(idle_, block.capacity);
    idle_.insert(place, std::move(block));
    if (idle_.size() <= kMaxIdleBlocks) return;
    block = std::move(idle_.front());
    idle_.erase(idle_.begin());
  }
  give_to_pool(device_, std::move(block));
}

void ScratchCache::release() {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) return;
    Block block = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    give_to_pool(device_, std::move(block));
  }
}

Scratch::Scratch(Stream& stream, std::size_t bytes)
    : stream_(stream), bytes_(bytes), block_(stream.scratch().take(std::max<std::size_t>(bytes, 1))) {}

Scratch::~Scratch() {
  try {
    stream_.scratch().put_back(std::move(block_));
  } catch (const std::exception& error) {
    report_error_once(error.what());
  }
}

BufferView Scratch::view() const { return block_.view(stream_.device(), bytes_); }

}  // namespace xs

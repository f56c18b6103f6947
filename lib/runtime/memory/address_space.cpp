#include "runtime/memory/address_space.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace xs {
namespace {

constexpr std::size_t kPage = 4096;
// Smaller gaps stay mapped and are filled again, since a process may have only some 65,000 mappings.
constexpr std::size_t kChunk = std::size_t{1} << 20U;
// Freed addresses stay reserved up to this total, so that their use is reported as a use after free.
constexpr std::size_t kMaxReleased = std::size_t{32} << 20U;

}  // namespace

std::byte* AddressSpace::reserve(std::size_t bytes) {
  const std::size_t span = (bytes / kPage + 2) * kPage;
  std::pair<std::size_t, std::byte*> found{std::max(span, kChunk), nullptr};
  if (const auto fitting = gaps_.lower_bound({span, nullptr}); fitting != gaps_.end()) {
    found = gaps_.extract(fitting).value();
  } else if ((found.second = map(found.first)) == nullptr) {
    keep_released(0);
    if ((found.second = map(found.first)) == nullptr) return nullptr;
  }
  const auto [size, start] = found;
  extents_[start] = {span, false};
  if (size > span) {
    extents_[start + span] = {size - span, true};
    gaps_.emplace(size - span, start + span);
  }
  return start;
}

// Linux would reuse the addresses that were unmapped last, and a stale pointer would become valid again. So each
// mapping is requested below the previous one. After 1 TiB, a small part of the address space, it starts over.
std::byte* AddressSpace::map(std::size_t bytes) {
  constexpr std::size_t kRestartAfter = std::size_t{1} << 40U;
  if (mapped_since_restart_ > kRestartAfter || last_mapped_ < kRestartAfter + bytes)
    last_mapped_ = mapped_since_restart_ = 0;
  void* start = MAP_FAILED;
  // If the requested address is taken, Linux returns a higher one. Then try further down.
  for (std::size_t distance = bytes;; distance *= 4) {
    const std::uintptr_t wanted = last_mapped_ > 0 && distance < kRestartAfter ? last_mapped_ - distance : 0;
    start = ::mmap(reinterpret_cast<void*>(wanted), bytes, PROT_NONE,  // NOLINT(performance-no-int-to-ptr)
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    if (wanted == 0 || reinterpret_cast<std::uintptr_t>(start) <= wanted) break;
    ::munmap(start, bytes);
  }
  const std::uintptr_t before = std::exchange(last_mapped_, reinterpret_cast<std::uintptr_t>(start));
  mapped_since_restart_ = before > last_mapped_ ? mapped_since_restart_ + before - last_mapped_ : 0;
  return static_cast<std::byte*>(start);
}

void AddressSpace::release(const std::byte* range) {
  const auto& [start, extent] = *extents_.find(range);
  if (extent.size > kMaxReleased) return make_gap(start);
  released_.push_back(start);
  released_bytes_ += extent.size;
  keep_released(kMaxReleased);
}

void AddressSpace::keep_released(std::size_t bytes) {
  for (; released_bytes_ > bytes; released_.pop_front()) {
    released_bytes_ -= extents_.at(released_.front()).size;
    make_gap(released_.front());
  }
}

// Merges the new gap with its neighbours, and unmaps it if it is large enough.
void AddressSpace::make_gap(std::byte* start) {
  auto gap = extents_.find(start);
  if (const auto next = std::next(gap);
      next != extents_.end() && next->second.is_gap && next->first == start + gap->second.size) {
    gap->second.size += next->second.size;
    gaps_.erase({next->second.size, next->first});
    extents_.erase(next);
  }
  if (const auto previous = gap != extents_.begin() ? std::prev(gap) : gap;
      previous->second.is_gap && previous->first + previous->second.size == start) {
    gaps_.erase({previous->second.size, previous->first});
    previous->second.size += gap->second.size;
    extents_.erase(std::exchange(gap, previous));
  }
  if (gap->second.size >= kChunk && ::munmap(gap->first, gap->second.size) == 0) {
    extents_.erase(gap);
    return;
  }
  gap->second.is_gap = true;
  gaps_.emplace(gap->second.size, gap->first);
}

bool AddressSpace::owns(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = extents_.upper_bound(byte);
  return after != extents_.begin() && std::less<>()(byte, std::prev(after)->first + std::prev(after)->second.size);
}

}  // namespace xs

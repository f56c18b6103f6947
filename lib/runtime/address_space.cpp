#include "runtime/address_space.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/text.hpp"

namespace xs {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kArenaBytes = std::size_t{64} << 20U;
constexpr std::size_t kRetiredArenas = 16;

void* map_inaccessible(std::size_t bytes) {
  return ::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

}  // namespace

std::byte* AddressSpace::reserve(std::size_t bytes) {
  const std::size_t span = (bytes / kPage + 2) * kPage;
  if (current_ == nullptr || arenas_.at(current_).size - arenas_.at(current_).used < span) {
    open_arena(std::max(span, kArenaBytes));
  }
  Arena& arena = arenas_.at(current_);
  ++arena.live_ranges;
  return current_ + std::exchange(arena.used, arena.used + span);
}

void AddressSpace::open_arena(std::size_t bytes) {
  void* base = map_inaccessible(bytes);
  if (base == MAP_FAILED) {
    keep_retired(0);
    base = map_inaccessible(bytes);
  }
  if (base == MAP_FAILED) {
    fail(Status::out_of_memory, "cannot reserve {} of address space for a device pointer; raise `ulimit -v`",
         describe_bytes(bytes));
  }
  arenas_.emplace(static_cast<std::byte*>(base), Arena{bytes, 0, 0});
  if (std::byte* previous = std::exchange(current_, static_cast<std::byte*>(base))) retire_if_empty(previous);
}

void AddressSpace::release(const std::byte* range) {
  const auto arena = std::prev(arenas_.upper_bound(range));
  --arena->second.live_ranges;
  if (arena->first != current_) retire_if_empty(arena->first);
}

void AddressSpace::retire_if_empty(std::byte* base) {
  if (arenas_.at(base).live_ranges > 0) return;
  retired_.push_back(base);
  keep_retired(kRetiredArenas);
}

void AddressSpace::keep_retired(std::size_t count) {
  for (; retired_.size() > count; retired_.pop_front()) {
    ::munmap(retired_.front(), arenas_.at(retired_.front()).size);
    arenas_.erase(retired_.front());
  }
}

bool AddressSpace::owns(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = arenas_.upper_bound(byte);
  return after != arenas_.begin() && std::less<>()(byte, std::prev(after)->first + std::prev(after)->second.size);
}

}  // namespace xs

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <utility>

namespace xs {

// Hands out the ranges of reserved, inaccessible addresses that serve as device pointers. Addresses are not reused
// soon, so that a stale pointer is recognised. Reserved addresses count against `ulimit -v`, so it keeps only the live
// ranges, the last 32 MiB that were released, and gaps below 1 MiB between those. Not thread-safe.
class AddressSpace {
 public:
  // Ranges never touch: one past the end of a range belongs to no other. Null if the process may have no more.
  std::byte* reserve(std::size_t bytes);
  void release(const std::byte* range);
  // True for live ranges and for recently released ones.
  [[nodiscard]] bool owns(const void* address) const;

 private:
  struct Extent {
    std::size_t size = 0;
    bool is_gap = false;
  };
  using Extents = std::map<std::byte*, Extent, std::less<>>;

  std::byte* map(std::size_t bytes);
  void make_gap(std::byte* start);
  void keep_released(std::size_t bytes);

  Extents extents_;                                    // all that is mapped
  std::set<std::pair<std::size_t, std::byte*>> gaps_;  // by size
  std::deque<std::byte*> released_;                    // the oldest first
  std::size_t released_bytes_ = 0;
  std::uintptr_t last_mapped_ = 0;
  std::size_t mapped_since_restart_ = 0;
};

}  // namespace xs

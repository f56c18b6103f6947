#pragma once

#include <cstddef>
#include <deque>
#include <map>

namespace xs {

// Hands out ranges of reserved, inaccessible addresses, which is what device pointers are. Addresses are
// not reused soon, so that a stale pointer is recognised. Not thread-safe.
class AddressSpace {
 public:
  // Ranges never touch: one past the end of a range belongs to no other.
  std::byte* reserve(std::size_t bytes);
  void release(const std::byte* range);
  // True for live ranges and for recently released ones.
  [[nodiscard]] bool owns(const void* address) const;

 private:
  struct Arena {
    std::size_t size = 0;
    std::size_t used = 0;
    std::size_t live_ranges = 0;
  };
  using Arenas = std::map<std::byte*, Arena, std::less<>>;

  void open_arena(std::size_t bytes);
  void retire_if_empty(std::byte* base);
  void keep_retired(std::size_t count);

  Arenas arenas_;
  std::byte* current_ = nullptr;
  std::deque<std::byte*> retired_;
};

}  // namespace xs

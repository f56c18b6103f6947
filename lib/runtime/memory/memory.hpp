// The process's allocations, and what each pointer means.
#pragma once

#include <cstddef>
#include <map>
#include <shared_mutex>

#include "runtime/memory/address_space.hpp"
#include "runtime/memory/buffer_pool.hpp"

namespace xs {

class Memory {
 public:
  // Zero bytes give null, and freeing null does nothing.
  void* allocate(Device& device, std::size_t bytes, Placement placement);
  void free(void* pointer, Placement placement);

  // Fails unless `bytes` from `pointer` on lie in one live device allocation. `role` names it in the message.
  [[nodiscard]] BufferView view(const void* pointer, std::size_t bytes, const char* role) const;
  // Hands the buffer to other OpenCL code, which may migrate it. So it is never launched by address again, even after
  // the pool has reused it.
  BufferView lend(const void* pointer);
  // The device that a host range is pinned for, or null if it is pageable. Fails for null and for device pointers.
  [[nodiscard]] Device* pinned_for(const void* pointer, std::size_t bytes, const char* role) const;

 private:
  struct Allocation {
    Device* device = nullptr;
    Block block;
    std::size_t size = 0;
  };
  using Allocations = std::map<const std::byte*, Allocation, std::less<>>;

  // Null if there is no address space for it.
  void* adopt(const Allocation& allocation, Placement placement);
  [[noreturn]] void reject_device_pointer(const void* pointer, const char* role) const;

  mutable std::shared_mutex mutex_;
  AddressSpace addresses_;
  Allocations on_device_;
  Allocations pinned_;
};

Memory& memory();

// Memory that is freed with its owner, for the library's own use and the tools'.
class OwnedMemory {
 public:
  OwnedMemory(Device& device, std::size_t bytes, Placement placement = Placement::device)
      : pointer_(memory().allocate(device, bytes, placement)), placement_(placement) {}
  OwnedMemory(const OwnedMemory&) = delete;
  OwnedMemory& operator=(const OwnedMemory&) = delete;
  ~OwnedMemory();

  [[nodiscard]] void* get() const { return pointer_; }
  [[nodiscard]] BufferView view() const { return memory().view(pointer_, 0, "the array"); }

 private:
  void* pointer_;
  Placement placement_;
};

}  // namespace xs

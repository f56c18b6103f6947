#include "runtime/memory/memory.hpp"

#include <cstdint>
#include <mutex>
#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

BufferPool& pool_of(Device& device, Placement placement) {
  return placement == Placement::device ? device.device_pool() : device.pinned_pool();
}

std::size_t distance(const void* from, const void* to) {
  return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
}

// The last allocation that starts at or before `pointer`, or end().
template <class Map>
auto find_before(Map& allocations, const void* pointer) {
  const auto after = allocations.upper_bound(static_cast<const std::byte*>(pointer));
  return after == allocations.begin() ? allocations.end() : std::prev(after);
}

void check_bounds(const char* role, std::size_t offset, std::size_t bytes, std::size_t size) {
  if (offset > size || bytes > size - offset) {
    fail(Status::argument, "{} is out of bounds: {} bytes at offset {} go past the end of an allocation of {} bytes",
         role, bytes, offset, size);
  }
}

}  // namespace

void* Memory::allocate(Device& device, std::size_t bytes, Placement placement) {
  if (bytes == 0) return nullptr;
  const Block block = pool_of(device, placement).acquire(bytes);
  try {
    if (void* pointer = adopt({&device, block, bytes}, placement)) return pointer;
    // On a CPU, the buffers that are kept for reuse take address space too.
    device.trim_pools();
    if (void* pointer = adopt({&device, block, bytes}, placement)) return pointer;
    fail(Status::out_of_memory, "cannot reserve {} of address space for a device pointer; raise `ulimit -v`",
         describe_bytes(bytes));
  } catch (...) {
    pool_of(device, placement).release(block);
    throw;
  }
}

void* Memory::adopt(const Allocation& allocation, Placement placement) {
  const std::lock_guard lock(mutex_);
  const bool on_device = placement == Placement::device;
  std::byte* pointer =
      on_device ? addresses_.reserve(allocation.size) : static_cast<std::byte*>(allocation.block.host.get());
  if (pointer != nullptr) (on_device ? on_device_ : pinned_).emplace(pointer, allocation);
  return pointer;
}

void Memory::free(void* pointer, Placement placement) {
  if (pointer == nullptr) return;
  std::unique_lock lock(mutex_);
  Allocations& allocations = placement == Placement::device ? on_device_ : pinned_;
  const auto found = find_before(allocations, pointer);
  if (found == allocations.end() || distance(found->first, pointer) >= found->second.size) {
    if (placement == Placement::device) reject_device_pointer(pointer, "the pointer");
    fail(Status::argument, "the pointer {} is unknown: it is not pinned host memory, or was already freed", pointer);
  }
  if (found->first != pointer) {
    fail(Status::argument, "the pointer {} lies {} bytes inside an allocation; free the pointer that was allocated",
         pointer, distance(found->first, pointer));
  }
  Allocation freed = std::move(found->second);
  if (placement == Placement::device) addresses_.release(found->first);
  allocations.erase(found);
  lock.unlock();
  pool_of(*freed.device, placement).release(std::move(freed.block));
}

BufferView Memory::view(const void* pointer, std::size_t bytes, const char* role) const {
  const std::shared_lock lock(mutex_);
  const auto found = find_before(on_device_, pointer);
  if (found == on_device_.end() || distance(found->first, pointer) > found->second.size) {
    reject_device_pointer(pointer, role);
  }
  const Allocation& allocation = found->second;
  const std::size_t offset = distance(found->first, pointer);
  check_bounds(role, offset, bytes, allocation.size);
  return allocation.block.view(*allocation.device, allocation.size).advanced(offset);
}

BufferView Memory::lend(const void* pointer) {
  BufferView lent = view(pointer, 0, "the pointer");
  if (std::exchange(lent.address, 0) == 0) return lent;
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = find_before(on_device_, pointer); found != on_device_.end()) found->second.block.address = 0;
  }
  lent.device->drain_own_streams();  // their kernels still use the address
  return lent;
}

void Memory::reject_device_pointer(const void* pointer, const char* role) const {
  if (pointer == nullptr) fail(Status::argument, "{} is null", role);
  if (addresses_.owns(pointer)) {
    fail(Status::argument, "{} {} is device memory that was freed, or lies past the end of its allocation", role,
         pointer);
  }
  fail(Status::argument, "{} {} is unknown: it is not device memory from this library, or was freed", role, pointer);
}

Device* Memory::pinned_for(const void* pointer, std::size_t bytes, const char* role) const {
  if (pointer == nullptr) fail(Status::argument, "{} is null", role);
  const std::shared_lock lock(mutex_);
  const auto found = find_before(pinned_, pointer);
  if (found != pinned_.end() && distance(found->first, pointer) < found->second.block.capacity) {
    check_bounds(role, distance(found->first, pointer), bytes, found->second.size);
    return found->second.device;
  }
  if (addresses_.owns(pointer)) {
    fail(Status::argument, "{} {} is a device pointer where host memory is needed; the source comes first", role,
         pointer);
  }
  return nullptr;
}

Memory& memory() { return immortal<Memory>(); }

OwnedMemory::~OwnedMemory() {
  try {
    memory().free(pointer_, placement_);
  } catch (const std::exception& error) {
    report_error_once(error.what());
  }
}

}  // namespace xs

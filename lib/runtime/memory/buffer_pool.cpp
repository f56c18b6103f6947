#include "runtime/memory/buffer_pool.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

// Sizes are rounded up so that freed buffers fit later requests. Eight sizes for each power of two waste at most 1/8.
std::size_t size_class(std::size_t bytes) {
  constexpr std::size_t kSmallest = 512;
  const std::size_t step = std::max(kSmallest, std::bit_floor(bytes) / 8);
  return (bytes + step - 1) / step * step;
}

// What `ulimit -v` allows.
std::size_t address_space_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

// Modest, because several ranks often share one GPU, and the program needs its address space too.
std::size_t most_bytes_kept(const DeviceInfo& device) {
  return std::min({device.memory / 16, std::size_t{2} << 30U, address_space_limit() / 32});
}

// PoCL aborts where it cannot allocate a buffer, so the room is tried first, with some more for the driver itself.
void require_address_space(std::size_t bytes) {
  if (address_space_limit() == RLIM_INFINITY) return;
  const std::size_t wanted = bytes + (std::size_t{16} << 20U);
  void* room = ::mmap(nullptr, wanted, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) fail(Status::out_of_memory, "`ulimit -v` allows {}", describe_bytes(address_space_limit()));
  ::munmap(room, wanted);
}

}  // namespace

BufferPool::BufferPool(Device& device, Placement placement)
    : device_(device), placement_(placement), queue_(device.context(), device.info().handle), probe_(device) {}

Block BufferPool::acquire(std::size_t bytes) {
  const DeviceInfo& info = device_.info();
  const char* kind = placement_ == Placement::device ? "device" : "pinned host";
  if (bytes > info.largest_allocation) {
    fail(Status::out_of_memory, "out of {} memory: {} bytes exceed the largest single allocation on {}, {}", kind,
         bytes, info.name, describe_bytes(info.largest_allocation));
  }
  const std::size_t capacity = std::min(size_class(bytes), info.largest_allocation);
  if (auto block = reuse(capacity)) return *std::move(block);
  try {
    return create(capacity);
  } catch (const std::exception&) {
    device_.trim_pools();
  }
  try {
    return create(std::min(capacity, (bytes + 3) / 4 * 4));
  } catch (const std::exception&) {
    fail(Status::out_of_memory, "out of {} memory on {}: cannot add {} to the {} that this process holds ({})", kind,
         info.name, describe_bytes(bytes), describe_bytes(bytes_in_use()), current_error().what());
  }
}

std::optional<Block> BufferPool::reuse(std::size_t capacity) {
  const std::lock_guard lock(mutex_);
  // Programs ask for slowly changing sizes, and a new buffer costs milliseconds. So one that is half again as large
  // will do.
  const auto end = freed_.upper_bound(capacity + capacity / 2);
  const auto found = std::find_if(freed_.lower_bound(capacity), end, [](const auto& of_one_size) {
    return std::ranges::all_of(of_one_size.second.front().fences, has_ended);
  });
  if (found == end) return std::nullopt;
  Block block = std::move(found->second.front().block);
  found->second.pop_front();
  if (found->second.empty()) freed_.erase(found);
  bytes_freed_ -= block.capacity;
  bytes_in_use_ += block.capacity;
  return block;
}

Block BufferPool::create(std::size_t capacity) {
  {
    // Some drivers promise more than the device has, and fail or swap later.
    const std::lock_guard lock(mutex_);
    const std::size_t memory = device_.info().memory;
    if (placement_ == Placement::device && bytes_in_use_ + bytes_freed_ + capacity > memory) {
      fail(Status::out_of_memory, "the device has {}", describe_bytes(memory));
    }
    bytes_in_use_ += capacity;
  }
  try {
    return ask_driver(capacity);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    bytes_in_use_ -= capacity;
    throw;
  }
}

Block BufferPool::ask_driver(std::size_t capacity) {
  const Span span(Activity::allocate, placement_ == Placement::device ? "device memory" : "pinned memory");
  require_address_space(capacity);
  if (placement_ == Placement::pinned_host) return pin(capacity);
  // Drivers allocate on first use, so use the buffer now, while a failure is still a plain refusal.
  const cl::Buffer buffer(device_.context(), CL_MEM_READ_WRITE, capacity);
  if (const std::uint64_t address = probe_.address_of(queue_, buffer)) return {buffer, capacity, address};
  queue_.enqueueFillBuffer(buffer, cl_uint{0}, 0, sizeof(cl_uint));
  queue_.finish();
  return {buffer, capacity};
}

Block BufferPool::pin(std::size_t capacity) {
  if (capacity <= PinnedSlabs::kLargestSlot) return {{}, capacity, 0, slabs_.take(device_, queue_, capacity)};
  const auto region = std::make_shared<PinnedRegion>(device_, queue_, capacity);
  return {{}, capacity, 0, {region, region->data()}};
}

void BufferPool::release(Block block) {
  // A thread of the parent may have held one of the locks, ours or the driver's. So the buffer is left to the exit.
  if (is_forked_child) return void(new Block(std::move(block)));
  release(std::move(block), device_.fence_all_streams());
  shrink_to(most_bytes_kept(device_.info()));
}

void BufferPool::release(Block block, std::vector<cl::Event> fences) {
  {
    const std::lock_guard lock(mutex_);
    const std::size_t capacity = block.capacity;
    freed_[capacity].push_back({std::move(block), std::move(fences)});
    bytes_in_use_ -= capacity;
    bytes_freed_ += capacity;
  }
  shrink_to(most_bytes_kept(device_.info()), false);
}

void BufferPool::trim() {
  if (placement_ == Placement::device) device_.release_scratch();
  shrink_to(0);
}

void BufferPool::drop_passed_fences() {
  const std::lock_guard lock(mutex_);
  for (auto& [capacity, blocks] : freed_) {
    for (Freed& freed : blocks) {
      if (std::all_of(freed.fences.begin(), freed.fences.end(), has_ended)) freed.fences.clear();
    }
  }
}

void BufferPool::shrink_to(std::size_t bytes, bool may_wait) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (bytes_freed_ <= bytes) return;
    const auto largest = std::prev(freed_.end());
    const std::vector<cl::Event>& fences = largest->second.front().fences;
    if (!may_wait && !std::all_of(fences.begin(), fences.end(), has_ended)) return;
    const Span span(Activity::allocate, "release");
    const Freed victim = std::move(largest->second.front());
    largest->second.pop_front();
    if (largest->second.empty()) freed_.erase(largest);
    bytes_freed_ -= victim.block.capacity;
    lock.unlock();

    // Failures here belong to the streams, which report them.
    for (const cl::Event& fence : victim.fences) clWaitForEvents(1, &fence());
  }
}

std::size_t BufferPool::bytes_in_use() const {
  const std::lock_guard lock(mutex_);
  return bytes_in_use_;
}

}  // namespace xs

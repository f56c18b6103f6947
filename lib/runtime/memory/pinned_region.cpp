#include "runtime/memory/pinned_region.hpp"

#include <sys/mman.h>

#include <tuple>
#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

// Pinning takes time for each page, so huge pages are pinned three times as fast.
std::shared_ptr<void> map_huge_pages(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack
  const std::size_t length = bytes + kHugePage;
  void* start = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail(Status::out_of_memory, "the host has no room for {}", describe_bytes(bytes));
  const std::shared_ptr<void> mapping(start, [length](void* pages) { ::munmap(pages, length); });
  // After a fork, copy-on-write could leave the parent with other pages than those that the device sees.
  if (::madvise(start, length, MADV_DONTFORK) != 0) fail(Status::out_of_memory, "the host has no room for a mapping");
  std::size_t room = length;
  void* pages = std::align(kHugePage, bytes, start, room);
  ::madvise(pages, bytes, MADV_HUGEPAGE);
  // The driver would fault the pages in while it holds its lock.
  ::madvise(pages, bytes, kPopulateWrite);
  return {mapping, pages};
}

}  // namespace

PinnedRegion::PinnedRegion(const Device& device, cl::CommandQueue queue, std::size_t bytes) {
  if (device.info().quirks.pins_own_pages) {
    pages_ = map_huge_pages(bytes);
    data_ = pages_.get();
    buffer_ = cl::Buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, data_);
    // The address must not be mapped anew while the driver knows it, which may be until after the buffer's release.
    using Owner = std::shared_ptr<void>;
    auto owner = std::make_unique<Owner>(pages_);
    buffer_.setDestructorCallback([](cl_mem /*buffer*/, void* own) { delete static_cast<Owner*>(own); }, owner.get());
    std::ignore = owner.release();
  } else {
    buffer_ = cl::Buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
    // Any other kind of map lets the driver fetch the content from the device first.
    data_ = queue.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes);
    mapped_on_ = std::move(queue);
  }
}

PinnedRegion::~PinnedRegion() {
  if (mapped_on_() == nullptr) return;
  clEnqueueUnmapMemObject(mapped_on_(), buffer_(), data_, 0, nullptr, nullptr);
  clFinish(mapped_on_());
}

}  // namespace xs

#include "compat/gspar/patterns/mirror.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"

namespace xs::patterns {
namespace {

// Padded to whole words, which are cleared fastest. The padding shrinks if it would exceed the largest allocation.
std::size_t padded(std::size_t bytes, const DeviceInfo& device) {
  constexpr std::size_t kPadding = 8192;  // a last group of 1024 doubles
  return std::max(bytes, std::min(bytes / 4 * 4 + kPadding + 4, device.largest_allocation));
}

}  // namespace

std::size_t HostArrays::bytes() const {
  std::size_t product = 0;
  if (__builtin_mul_overflow(bytes_each, count, &product)) {
    fail(Status::out_of_memory, "the size of {} arrays of {} bytes overflows", count, bytes_each);
  }
  return product;
}

void HostArrays::check(const char* role) const {
  for (std::size_t index = 0; index < count && bytes_each > 0; ++index) {
    if (at(index) == nullptr && table != nullptr) fail(Status::argument, "array {} of {} is null", index, role);
    static_cast<void>(memory().pinned_for(at(index), bytes_each, role));
  }
}

Mirror::Mirror(Device& device, const HostArrays& arrays)
    : host(arrays), device_(device), capacity_(arrays.bytes()), memory_(device, padded(capacity_, device.info())) {
  const UnprofiledScope unprofiled;
  // A stream of its own waits for nobody's kernels, and a failure on it ends with it.
  const ScopedStream clearing(device, "clearing");
  Stream& stream = *clearing;
  fill_zero(stream, view(), view().size);
  stream.synchronize();
}

void Courier::prepare(const Mirror& mirror) {
  // Packing costs a copy on the host, which only small arrays repay, and pinned memory, which is scarce.
  constexpr std::size_t kLargestPacked = std::size_t{1} << 20U, kLargestPack = std::size_t{64} << 20U;
  const std::size_t bytes = mirror.host.bytes();
  packs_ = bytes > 0 && mirror.host.bytes_each <= kLargestPacked && bytes <= kLargestPack;
  if (!packs_ || bytes <= capacity_) return;
  capacity_ = 0;
  pinned_.emplace(mirror.device(), bytes, Placement::pinned_host);
  capacity_ = bytes;
}

void Courier::send(Stream& stream, const Mirror& mirror) const {
  const HostArrays& host = mirror.host;
  for (std::size_t index = 0, done = 0; done < host.bytes(); ++index, done += host.bytes_each) {
    if (packs_) {
      std::memcpy(packed() + done, host.at(index), host.bytes_each);
    } else {
      upload(stream, host.at(index), mirror.view().advanced(done), host.bytes_each);
    }
  }
  if (packs_) upload(stream, packed(), mirror.view(), host.bytes());
}

void Courier::fetch(Stream& stream, const Mirror& mirror) const {
  const HostArrays& host = mirror.host;
  if (packs_) return download(stream, mirror.view(), packed(), host.bytes());
  for (std::size_t index = 0, done = 0; done < host.bytes(); ++index, done += host.bytes_each) {
    download(stream, mirror.view().advanced(done), host.at(index), host.bytes_each);
  }
}

void Courier::deliver(const Mirror& mirror) const {
  const HostArrays& host = mirror.host;
  for (std::size_t index = 0; packs_ && index < host.count; ++index) {
    std::memcpy(host.at(index), packed() + index * host.bytes_each, host.bytes_each);
  }
}

}  // namespace xs::patterns

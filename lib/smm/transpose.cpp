#include "smm/transpose.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/settings.hpp"
#include "smm/arguments.hpp"
#include "smm/multiply.hpp"

namespace xs::smm {
namespace {

// The words that a work-group holds at once: the smallest capacity that whole blocks nearly fill, else the best
// filled. The largest costs registers, so only blocks that need it get it.
int capacity_for(int area) {
  const auto filled = [&](int capacity) { return std::min(0.7, 1.0 * (capacity - capacity % area) / capacity); };
  const int best = std::max({1024, 2304, 4096}, [&](int a, int b) { return filled(a) < filled(b); });
  return area <= best ? best : kLargestTransposeArea;
}

}  // namespace

Transposer::Transposer(Device& device) : Transposer(device, settings().variant) {}

Transposer::Transposer(Device& device, std::string_view forced_variant)
    : device_(device),
      is_for_cpu_(takes_cpu_kernels(device.info(), forced_variant)),
      group_(is_for_cpu_ ? 1 : static_cast<int>(std::min<std::size_t>(256, device.info().largest_group))) {}

Kernel& Transposer::kernel_for(std::size_t word_size, int capacity) {
  const std::pair key(word_size, capacity);
  std::unique_lock lock(mutex_);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return *found->second;
  lock.unlock();

  ProgramSource source;
  source.label = formatted("transpose of up to {} words of {} bytes ({})", capacity, word_size, variant());
  source.options = word_size == 4 ? "-DWORD=uint" : word_size == 8 ? "-DWORD=uint2" : "-DWORD=uint4";
  if (is_for_cpu_) {
    source.add({"smm/transpose_cpu.cl"}).define("AREA", capacity);
  } else {
    constexpr int kWindowBytes = 28 << 10;  // with its padding, within the 32 KiB that every device has
    const int per_item = ceil_div(capacity, group_);
    source.add({"smm/transpose_portable.cl"}).define("GROUP", group_).define("PER_ITEM", per_item);
    source.define("PER_WINDOW", even_part(per_item, kWindowBytes / static_cast<int>(word_size) / group_));
  }
  auto kernel = std::make_unique<Kernel>(device_.programs().get(source), "transpose", source.label);
  lock.lock();
  return *kernels_.try_emplace(key, std::move(kernel)).first->second;
}

void Transposer::transpose(Stream& stream, ElementType type, int m, int n, const BufferView& offsets, int count,
                           const BufferView& data) {
  if (!has_work({m, n, 1}, count)) return;
  const int area = m * n;
  check_array(stream, offsets, sizeof(int), count, "the list of offsets");
  check_array(stream, data, size_of(type), area, "the data");
  if (m == 1 || n == 1) return;
  if (area > kLargestTransposeArea) {
    fail(Status::unsupported, "blocks of {}x{} have more than {} elements to transpose", m, n, kLargestTransposeArea);
  }

  const int capacity = is_for_cpu_ ? kLargestTransposeArea : capacity_for(area);
  const int blocks = is_for_cpu_ ? ceil_div(count, 4 * device_.info().compute_units) : capacity / area;
  Kernel& kernel = kernel_for(size_of(type), capacity);
  CountedCall counted(is_profiling() ? profile().usage({"transpose", device_.info().name, std::string(name_of(type)),
                                                        formatted("{}x{}", m, n), std::string(variant())})
                                     : nullptr);
  const Grid grid{static_cast<std::size_t>(ceil_div(count, blocks)), static_cast<std::size_t>(group_)};
  kernel.launch(stream, grid, counted.event(), Array(offsets, sizeof(int)), Array(data, size_of(type)), count, m, n,
                blocks);
  counted.commit(
      {.bytes = 2.0 * count * area * static_cast<double>(size_of(type)), .entries = static_cast<double>(count)});
}

}  // namespace xs::smm

#include "cases/limits.hpp"

#include <algorithm>
#include <bit>

#include "cases/timing.hpp"
#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::apps {
namespace {

// The rounds can be short, since a rate is taken from the best of them.
constexpr TimingEffort kEffort{7, 0.005};

double copy_bandwidth(Stream& stream) {
  // Several times the size of the last-level cache, so that the copy runs at the rate of the memory.
  const DeviceInfo& info = stream.device().info();
  const std::size_t wanted = std::size_t{info.kind == DeviceKind::cpu ? 64U : 512U} << 20U;
  const std::size_t bytes = std::min({wanted, info.memory / 8, info.largest_allocation});
  const OwnedMemory from(stream.device(), bytes), to(stream.device(), bytes);
  fill_zero(stream, from.view(), bytes);
  const Timing timing = time_calls(stream, kEffort, [&] { copy(stream, from.view(), to.view(), bytes); });
  return 2 * static_cast<double>(bytes) / timing.fastest;
}

ProgramSource peak_source(ElementType type) {
  ProgramSource source{"the peak-rate kernel", "", ""};
  return source.add({"common/elements.cl"}).define("REAL_BITS", 8L * real_bytes(type)).define("PARTS", 1);
}

double peak_rate(Stream& stream, const ProgramSource& source, ElementType type, Grid grid, int steps,
                 int flops_per_step) {
  constexpr std::size_t kLongestVector = 16;
  const std::size_t items = grid.groups * grid.group_size;
  const auto real = static_cast<std::size_t>(real_bytes(type));
  const OwnedMemory result(stream.device(), items * kLongestVector * real);
  Kernel kernel(stream.device().programs().get(source), "peak", source.label);
  const Timing timing =
      time_calls(stream, kEffort, [&] { kernel.launch(stream, grid, nullptr, Array(result.view(), real), steps); });
  return static_cast<double>(items) * steps * flops_per_step / timing.fastest;
}

double peak_flops(Stream& stream, ElementType type) {
  constexpr int kChains = 12;  // independent sums in each work-item, which hide the latency of a multiply-add
  const DeviceInfo& info = stream.device().info();
  const bool is_cpu = info.kind == DeviceKind::cpu;
  const auto native = static_cast<unsigned>(std::clamp(info.vector_bytes / real_bytes(type), 1, 16));
  const int lanes = is_cpu ? static_cast<int>(std::bit_floor(native)) : 1;
  const Grid grid{static_cast<std::size_t>(info.compute_units) * 16,
                  is_cpu ? 1 : std::min<std::size_t>(128, info.largest_group)};
  ProgramSource source = peak_source(type);
  source.add({"apps/peak.cl"}).define("LANES", lanes).define("CHAINS", kChains);
  const double vector_rate = peak_rate(stream, source, type, grid, is_cpu ? 50000 : 2000, 2 * lanes * kChains);
  if (!is_double(type) || !has_fp64_tensor_cores(info)) return vector_rate;

  // A step is a product of 32 x 16 x 4 (4 x 2 tiles of 8 x 8), shared by the 32 lanes of a warp.
  constexpr int kFlopsPerLane = 2 * (4 * 8) * (2 * 8) * 4 / 32;
  ProgramSource tensor = peak_source(type);
  tensor.add_atomics(info).add({"smm/tensor_tile.cl", "apps/peak_tensor.cl"}).define("DEPTH", 1);
  tensor.define("MMA_ROWS", info.nvidia_sm >= 90 ? 16 : 8).define("TILE_M", 4).define("TILE_N", 2).define("GROUP", 128);
  return std::max(vector_rate, peak_rate(stream, tensor, type, grid, 2000, kFlopsPerLane));
}

}  // namespace

Limits::Bound Limits::bound(double bytes, double flops) const {
  const Bound launch{launch_seconds, "launch"};
  const Bound memory{bytes / bytes_per_second, "memory"};
  const Bound arithmetic{flops / flops_per_second, "flops"};
  return std::max({launch, memory, arithmetic}, [](const Bound& a, const Bound& b) { return a.seconds < b.seconds; });
}

Kernel empty_kernel(Device& device) {
  ProgramSource source{"the empty kernel", "", ""};
  return {device.programs().get(source.add({"apps/empty.cl"})), "empty", source.label};
}

Limits measure_limits(Stream& stream, ElementType type) {
  Kernel empty = empty_kernel(stream.device());
  const bool has_type = unsupported_type_reason(stream.device().info(), type).empty();
  return {time_calls(stream, kEffort, [&] { empty.launch(stream, {}, nullptr); }).seconds, copy_bandwidth(stream),
          peak_flops(stream, has_type ? type : ElementType::real4)};
}

}  // namespace xs::apps

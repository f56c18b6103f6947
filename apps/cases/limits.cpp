#include "cases/limits.hpp"

#include <algorithm>

#include "cases/peak_case.hpp"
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

double peak_flops(Stream& stream, ElementType type) {
  double rate = 0;
  for (const PeakKernel& kernel : peak_kernels(stream.device().info(), type)) {
    PeakCase peak(stream, kernel);
    rate = std::max(rate, peak.work().flops / time_calls(stream, kEffort, [&] { peak.run(); }).fastest);
  }
  return rate;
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

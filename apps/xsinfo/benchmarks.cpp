#include <algorithm>
#include <cmath>
#include <cstring>

#include "cases/limits.hpp"
#include "cases/peak_case.hpp"
#include "cases/stack_case.hpp"
#include "cli/tool.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/stream/event.hpp"
#include "xsinfo/sections.hpp"

namespace xs::apps {
namespace {

bool add_peaks(Report& report, Recorder& recorder, Stream& stream) {
  Section& section = report.add({"peaks", "Peak rates (a multiply-add is two operations)"});
  bool all_right = true;
  for (const PeakKernel& kernel : all_peak_kernels(stream.device().info())) {
    PeakCase peak(stream, kernel);
    const Measurement result = measure(peak, kBenchmarkEffort);
    recorder.add(result);
    all_right = all_right && result.is_right;
    section.records.push_back({{"unit", "unit", result.problem},
                               {"gflops", "GFLOP/s", 1e-9 * result.flops / result.timing.seconds, "{:.1f}"},
                               {"spread_percent", "+-", 100 * result.timing.spread, "{:.1f}%"},
                               {"error", "error", result.error.value_or(0), "{:.0e}"},
                               {"right", "right", result.is_right}});
  }
  return all_right;
}

bool add_overlap(Report& report, Recorder& recorder, Stream& compute) {
  Device& device = compute.device();
  const ElementType type = device.info().has_fp64 ? ElementType::real8 : ElementType::real4;
  StackCase stack(compute, type, realistic_stack({23, 23, 23}, device.info().kind == DeviceKind::cpu ? 3000 : 30000));
  const Measurement alone = measure(stack, kBenchmarkEffort);
  const bool is_right = alone.is_right;

  constexpr std::size_t kBytes = std::size_t{64} << 20U;
  const ScopedStream copies(device, "copies");
  const OwnedMemory host(device, kBytes, Placement::pinned_host), target(device, kBytes);
  std::memset(host.get(), 1, kBytes);
  const auto copy_in = [&] {
    upload(*copies, host.get(), target.view(), kBytes);
    copies->flush();
  };
  const auto time_both_streams = [&](const char* name, const std::function<void()>& call) {
    const Timing timing = time_calls(compute, kBenchmarkEffort, [&] { call(), device.synchronize(); });
    recorder.add({.routine = "overlap", .type = "", .problem = name, .timing = timing, .is_right = is_right});
    return timing.seconds;
  };
  const double copy_seconds = time_both_streams("copy", copy_in);
  // As much arithmetic as takes the copy's time, so that perfect overlap would halve the sum.
  const auto multiply = [&, stacks = std::max(1L, std::lround(copy_seconds / alone.timing.seconds))] {
    for (long done = 0; done < stacks; ++done) stack.run();
  };
  const double compute_seconds = time_both_streams("compute", multiply);
  const double both_seconds = time_both_streams("both", [&] { copy_in(), multiply(); });
  const double hidden = (copy_seconds + compute_seconds - both_seconds) / std::min(copy_seconds, compute_seconds);
  report.add({"overlap",
              "Copy and compute on two streams",
              Section::Form::record,
              {{{"copy_milliseconds", "copy alone", 1e3 * copy_seconds, "{:.2f} ms"},
                {"compute_milliseconds", "compute alone", 1e3 * compute_seconds, "{:.2f} ms"},
                {"both_milliseconds", "both", 1e3 * both_seconds, "{:.2f} ms"},
                {"overlap_percent", "overlap", 100 * std::clamp(hidden, 0.0, 1.0), "{:.0f}%"},
                {"right", "right", is_right}}}});
  return is_right;
}

void add_latencies(Report& report, Recorder& recorder, Stream& stream) {
  Kernel empty = empty_kernel(stream.device());
  Event event;
  Section& section = report.add({"latency", "Latency"});
  const auto add = [&](const char* name, const std::function<void()>& call) {
    const Timing timing = time_calls(stream, kBenchmarkEffort, call);
    recorder.add({.routine = "latency", .type = "", .problem = name, .timing = timing});
    section.records.push_back({{"operation", "operation", name},
                               {"microseconds", "time/us", 1e6 * timing.seconds, "{:.2f}"},
                               {"spread_percent", "+-", 100 * timing.spread, "{:.1f}%"}});
  };
  const auto launch = [&] { empty.launch(stream, {}, nullptr); };
  add("launch, back to back", launch);
  add("launch and stream sync", [&] { launch(), stream.synchronize(); });
  add("launch and event record", [&] { launch(), event.record(stream); });
  add("event record", [&] { event.record(stream); });
  add("event record and sync", [&] { event.record(stream), event.synchronize(); });
  add("event query", [&] { static_cast<void>(event.has_occurred()); });
}

}  // namespace

bool add_benchmarks(Report& report, Recorder& recorder, Device& device, const std::vector<std::size_t>& sizes) {
  const ScopedStream stream(device, "xsinfo");
  const ProgressBar bar;
  bar.show(0, "peak rates");
  bool all_right = add_peaks(report, recorder, *stream);
  bar.show(0.1, "transfers");
  all_right &= add_transfers(report, recorder, *stream, sizes);
  all_right &= add_peer_transfers(report, recorder, *stream, std::ranges::max(sizes));
  bar.show(0.7, "overlap");
  all_right &= add_overlap(report, recorder, *stream);
  bar.show(0.9, "latency");
  add_latencies(report, recorder, *stream);
  return all_right;
}

}  // namespace xs::apps

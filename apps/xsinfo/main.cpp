#include "cases/stack_measurement.hpp"
#include "cli/tool.hpp"
#include "runtime/runtime.hpp"
#include "xsinfo/sections.hpp"

namespace xs::apps {
namespace {

constexpr const char* kExamples = R"(  xsinfo                    platforms, devices, and how to mend a broken set-up
  xsinfo --bench --device 1
  xsinfo --check --variant portable
)";

Exit inform(const CommonOptions& common, bool bench, bool check) {
  Report report("xsinfo");
  const bool has_device = common.device.empty() ? runtime().device_count() > 0 : !runtime().inventory().devices.empty();
  const auto chosen = has_device ? std::optional(common.device_index()) : std::nullopt;
  add_listing(report, chosen, !common.device.empty());
  if (!chosen) {
    report.print(common.json);
    say(runtime().inventory().devices.empty() ? "no OpenCL device was found" : runtime().selection().why_none);
    return Exit::no_device;
  }
  const DeviceInfo& device = runtime().inventory().devices[*chosen];
  if (!common.variant.empty()) require_variant(common.forced_variant(), device, ElementType::real4);
  if (!bench && !check) {
    report.print(common.json);
    return Exit::done;
  }
  report.add_device(device);
  Recorder recorder(common, device);
  bool all_right = !bench || add_benchmarks(report, recorder, common.open_device());
  if (check)
    all_right &=
        add_self_tests(report, recorder, common.open_device(), common.variant.empty() ? "" : common.forced_variant());
  report.print(common.json);
  if (!all_right) say("a check failed");
  return recorder.finish(all_right ? Exit::done : Exit::failed);
}

}  // namespace
}  // namespace xs::apps

int main(int argc, char** argv) {
  using namespace xs::apps;
  return run_tool("xsinfo", [&] {
    CommandLine command_line("xsinfo", "Lists, measures and tests the OpenCL devices as libxstream sees them.",
                             kExamples);
    bool bench = false;
    bool check = false;
    CommonOptions common;
    command_line.flag("--bench", bench, "Measure transfers, overlap of copy and compute, and latencies");
    command_line.flag("--check", check, "Test every kernel variant against the host");
    common.add_to(command_line);
    return command_line.parse(argc, argv) ? inform(common, bench, check) : Exit::done;
  });
}

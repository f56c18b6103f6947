#include "xsinfo/command.hpp"

#include <algorithm>

#include "cases/registry.hpp"
#include "cli/device_loop.hpp"
#include "runtime/runtime.hpp"
#include "support/usage_error.hpp"
#include "xsinfo/sections.hpp"

namespace xs::apps {
namespace {

constexpr const char* kExamples = R"(  xsinfo                    platforms, devices, and how to mend a broken set-up
  xsinfo --bench --device 1
  xsinfo --bench --size 1M,1G
  xsinfo --check --bench --device all --label acceptance
  xsinfo --check --variant portable
  xsinfo --check --family gemm
)";

std::vector<std::string> all_variants() {
  std::vector<std::string> names;
  for (const Family& family : families()) {
    for (const std::string& name : family.variants) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  return names;
}

// Refuses a variant that would leave nothing to check.
void require_variant(const SelfTestFilter& only, const DeviceInfo& device) {
  std::string reason = "the variants are " + joined(all_variants(), ", ");
  if (!only.family.empty()) reason = formatted("the family '{}' has none of that name", only.family);
  for (const Family& family : families()) {
    if (!only.family.empty() && only.family != family.name) continue;
    if (std::ranges::find(family.variants, only.variant) == family.variants.end()) continue;
    for (const ElementType type : family.types) {
      reason = family.unsupported_reason(only.variant, device, type);
      if (reason.empty()) return;
    }
  }
  refuse("variant '{}' cannot run on {}: {}", only.variant, device.name, reason);
}

Exit inform(const CommonOptions& common, bool bench, bool check, const SelfTestFilter& only,
            const std::vector<std::string>& size_lists) {
  Report report("xsinfo");
  const bool has_device = common.device.empty() ? runtime().device_count() > 0 : !runtime().inventory().devices.empty();
  const auto chosen = has_device ? std::optional(common.device_index()) : std::nullopt;
  // The list has all devices, so with --device all once is enough.
  if (!device_loop().is_past_first()) add_listing(report, chosen, !common.device.empty());
  if (!chosen) {
    report.print(common.json);
    say(runtime().inventory().devices.empty() ? "no OpenCL device was found" : runtime().selection().why_none);
    return Exit::no_device;
  }
  const DeviceInfo& device = runtime().inventory().devices[*chosen];
  if (!only.variant.empty()) require_variant(only, device);
  if (!bench && !check) {
    if (!device_loop().is_past_first()) report.print(common.json);
    return Exit::done;
  }
  const std::vector<std::size_t> sizes = transfer_sizes(size_lists, device);
  report.add_device(device);
  Recorder recorder(common, device);
  bool all_right = !bench || add_benchmarks(report, recorder, common.open_device(), sizes);
  if (check) all_right &= add_self_tests(report, recorder, common.open_device(), only);
  report.print(common.json);
  if (!all_right) say("a check failed");
  return recorder.finish(all_right ? Exit::done : Exit::failed);
}

}  // namespace

Exit xsinfo_command(int argc, char** argv) {
  CommandLine command_line("xsinfo", "Lists, measures and tests the OpenCL devices as libxstream sees them.",
                           kExamples);
  bool bench = false, check = false;
  std::string family;
  std::vector<std::string> sizes;
  std::vector<std::string> family_names = {kTransfers};
  for (const Family& known : families()) family_names.push_back(known.name);
  CommonOptions common;
  command_line.flag("--bench", bench, "Measure peak rates, transfers, overlap of copy and compute, and latencies");
  command_line.repeatable("--size,--sizes", "BYTES,...", sizes,
                          "With --bench: the sizes of the transfers, such as 64K,1G");
  command_line.flag("--check", check, "Test the transfers and every kernel variant against the host");
  command_line.choice("--family", family, family_names, "With --check: only this family");
  common.add_to(command_line, all_variants());
  if (!command_line.parse(argc, argv)) return Exit::done;
  if (!family.empty() && !check) refuse("--family narrows --check, so give that too");
  if (!sizes.empty() && !bench) refuse("--size is for --bench, so give that too");
  return inform(common, bench, check, {family, lowercase(common.variant)}, sizes);
}

}  // namespace xs::apps

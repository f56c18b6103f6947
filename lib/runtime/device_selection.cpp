#include "runtime/device_selection.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "runtime/format.hpp"
#include "runtime/text.hpp"

namespace xs {
namespace {

bool is_from_vendor(const DeviceInfo& device, const std::string& vendor) {
  const bool is_amd = contains_ignoring_case(device.vendor, "Advanced Micro Devices");
  return contains_ignoring_case(formatted("{} {} {}", device.vendor, device.platform, is_amd ? "AMD" : ""), vendor);
}

template <class Predicate>
void hide_unless(Selection& selection, const std::string& reason, const Predicate& keep) {
  if (selection.visible.empty()) return;
  std::erase_if(selection.visible, [&](std::size_t index) {
    if (!keep(index)) selection.reasons[index] = reason;
    return !keep(index);
  });
  if (selection.visible.empty()) selection.why_none = formatted("every OpenCL device is {}; xsinfo lists them", reason);
}

}  // namespace

void rank_devices(std::vector<DeviceInfo>& devices) {
  const auto rank = [](const DeviceInfo& device) {
    // In whole GiB, since equal cards report slightly different sizes.
    const auto gibibytes = static_cast<long>((device.memory + (1U << 29U)) >> 30U);
    return std::tuple(device.kind, !device.has_fp64, device.shares_host_memory, -gibibytes);
  };
  std::stable_sort(devices.begin(), devices.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

std::optional<std::size_t> find_device(std::span<const DeviceInfo> ranked, std::span<const std::size_t> candidates,
                                       std::string_view wanted) {
  if (const std::optional<int> position = parse_int(wanted)) {
    if (*position < 0 || static_cast<std::size_t>(*position) >= candidates.size()) return std::nullopt;
    return candidates[static_cast<std::size_t>(*position)];
  }
  for (const std::size_t index : candidates) {
    if (contains_ignoring_case(ranked[index].name, wanted)) return index;
  }
  return std::nullopt;
}

Selection select_devices(std::span<const DeviceInfo> ranked, const Settings& settings) {
  Selection selection;
  selection.visible.resize(ranked.size());
  std::iota(selection.visible.begin(), selection.visible.end(), 0);
  selection.reasons.resize(ranked.size());
  if (ranked.empty()) selection.why_none = "no OpenCL device was found; xsinfo says what to install";

  const std::string& type = settings.device_type;
  if (!type.empty() && type != "all") {
    hide_unless(selection, formatted("hidden by LIBXSTREAM_DEVTYPE={} (gpu, cpu, acc or all)", type),
                [&](std::size_t index) { return type.starts_with(name_of(ranked[index].kind)); });
  }
  hide_unless(selection, formatted("hidden by LIBXSTREAM_VENDOR={}", settings.vendor),
              [&](std::size_t index) { return is_from_vendor(ranked[index], settings.vendor); });
  if (!settings.device.empty()) {
    const auto wanted = find_device(ranked, selection.visible, settings.device);
    hide_unless(selection, formatted("hidden by LIBXSTREAM_DEVICE={}", settings.device),
                [&](std::size_t index) { return index == wanted; });
  }

  const auto is_cpu = [&](std::size_t index) { return ranked[index].kind == DeviceKind::cpu; };
  const bool only_cpus = std::all_of(selection.visible.begin(), selection.visible.end(), is_cpu);
  if (!only_cpus && type != "all") {
    hide_unless(selection, "hidden: a CPU is used only when asked for or alone",
                [&](std::size_t index) { return !is_cpu(index); });
  }
  const bool asked = !type.empty() || !settings.vendor.empty() || !settings.device.empty();
  selection.is_unasked_cpu = only_cpus && !asked && !selection.visible.empty();
  for (const std::size_t index : selection.visible) {
    selection.reasons[index] = asked       ? "matches LIBXSTREAM_DEVICE, _DEVTYPE and _VENDOR"
                               : only_cpus ? "there is no GPU"
                                           : "GPUs come first: with FP64, then discrete, then by memory";
  }
  return selection;
}

}  // namespace xs

#include "runtime/device/device_selection.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "support/format.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

bool is_from_vendor(const DeviceInfo& device, const std::string& vendor) {
  const bool is_amd = contains_ignoring_case(device.vendor, "Advanced Micro Devices");
  return contains_ignoring_case(formatted("{} {} {}", device.vendor, device.platform, is_amd ? "AMD" : ""), vendor);
}

bool is_like(const DeviceInfo& one, const DeviceInfo& other) {
  return one.platform == other.platform && one.name == other.name;
}

bool is_same_card(const DeviceInfo& one, const DeviceInfo& other) {
  return one.platform != other.platform && !one.pci_address.empty() && one.pci_address == other.pci_address;
}

std::string hidden_by(const DeviceFilter& filter) {
  return formatted("hidden by {}={}", filter.variable, filter.value);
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

  const std::string type = lowercase(settings.device_type.value);
  if (!type.empty() && type != "all") {
    hide_unless(selection, hidden_by(settings.device_type) + " (gpu, cpu, acc or all)",
                [&](std::size_t index) { return type.starts_with(name_of(ranked[index].kind)); });
  }
  hide_unless(selection, hidden_by(settings.vendor),
              [&](std::size_t index) { return is_from_vendor(ranked[index], settings.vendor.value); });
  if (!settings.device.value.empty()) {
    const auto wanted = find_device(ranked, selection.visible, settings.device.value);
    hide_unless(selection, hidden_by(settings.device), [&](std::size_t index) { return index == wanted; });
  }

  const auto is_cpu = [&](std::size_t index) { return ranked[index].kind == DeviceKind::cpu; };
  const bool only_cpus = std::all_of(selection.visible.begin(), selection.visible.end(), is_cpu);
  if (!only_cpus && type != "all") {
    hide_unless(selection, "hidden: a CPU is used only when asked for or alone",
                [&](std::size_t index) { return !is_cpu(index); });
  }
  // Ranks are spread over all visible devices, so one slower device would slow the whole job down.
  const std::vector<std::size_t> left = selection.visible;
  if (type != "all" && type != "cpu" && settings.device_type.variable != "LIBXSTREAM_DEVTYPE") {
    hide_unless(selection, "hidden: it is unlike the first device, and LIBXSTREAM_DEVTYPE is not set",
                [&](std::size_t index) { return is_like(ranked[index], ranked[left.front()]); });
  } else if (type != "all") {
    hide_unless(selection, "hidden: an earlier platform offers the same card", [&](std::size_t index) {
      return std::ranges::none_of(
          left, [&](std::size_t other) { return other < index && is_same_card(ranked[other], ranked[index]); });
    });
  }

  std::vector<std::string> variables;
  for (const DeviceFilter& filter : {settings.device_type, settings.vendor, settings.device}) {
    if (!filter.value.empty()) variables.push_back(filter.variable);
  }
  const bool asked = !variables.empty();
  selection.is_unasked_cpu = only_cpus && !asked && !selection.visible.empty();
  for (const std::size_t index : selection.visible) {
    selection.reasons[index] = asked       ? "matches " + joined(variables, " and ")
                               : only_cpus ? "there is no GPU"
                                           : "GPUs come first: with FP64, then discrete, then by memory";
  }
  return selection;
}

}  // namespace xs

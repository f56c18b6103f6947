#include <algorithm>

#include "cases/registry.hpp"
#include "cli/device_identity.hpp"
#include "io/text_lines.hpp"
#include "runtime/runtime.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "xsinfo/diagnosis.hpp"
#include "xsinfo/sections.hpp"

namespace xs::apps {
namespace {

std::string matrix_units(const DeviceInfo& device) {
  if (has_fp64_tensor_cores(device)) return formatted("FP64 tensor cores (sm_{})", device.nvidia_sm);
  if (device.nvidia_sm >= 70)
    return formatted("tensor cores (sm_{}), not used for FP64 unless forced", device.nvidia_sm);
  return device.has_intel_xmx ? "Intel XMX (no FP64)" : "none that OpenCL reaches";
}

// In double precision, or in single on a device without it.
std::string variants(const Family& family, const DeviceInfo& device) {
  const ElementType type = device.has_fp64 ? ElementType::real8 : family.types.front();
  std::vector<std::string> names = family.ranked_variants(device, type);
  if (names.empty() || !unsupported_type_reason(device, type).empty()) return "none";
  names.front() += " (used)";
  return joined(names, ", ");
}

// A few to a line, below each other.
std::string in_lines(const std::vector<std::string>& words, std::size_t indent) {
  constexpr std::size_t kWidth = 96;
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (lines.empty() || lines.back().size() + word.size() >= kWidth) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
  return joined(lines, '\n' + std::string(indent, ' '));
}

void add_extensions(Record& record, const DeviceInfo& device) {
  std::vector<std::string> names = split_words(tidy(device.handle.getInfo<CL_DEVICE_EXTENSIONS>()));
  std::ranges::sort(names);
  record.push_back({"extensions", "", joined(names, " ")});
  const Field& widest = *std::ranges::max_element(record, {}, [](const Field& field) { return field.title.size(); });
  record.push_back({"", "extensions", in_lines(names, widest.title.size() + 4)});
}

Record describe_device(std::size_t index, bool is_chosen, bool chosen_by_option) {
  const DeviceInfo& device = runtime().inventory().devices[index];
  const Selection& selection = runtime().selection();
  const auto position = std::find(selection.visible.begin(), selection.visible.end(), index);
  const DeviceIdentity identity = identity_of(device);
  Record record = {
      {"", "device", formatted("{}: {}", index, device.name)},
      {"index", "", static_cast<long>(index)},
      {"name", "", device.name},
      {"kind", "kind", std::string(name_of(device.kind))},
      {"vendor", "vendor", device.vendor},
      {"platform", "platform", device.platform},
      {"driver", "driver", device.driver},
      {"pci_address", "PCI address", unless_empty(identity.pci_address)},
      {"uuid", "UUID", unless_empty(identity.uuid)},
      {"compute_units", "compute units", long{device.compute_units}},
      {"clock_mhz", "highest clock", long{device.handle.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>()}, "{} MHz"},
      {"", "memory",
       formatted("{}, at most {} in one allocation", describe_bytes(device.memory),
                 describe_bytes(device.largest_allocation))},
      {"memory_bytes", "", static_cast<long>(device.memory)},
      {"largest_allocation_bytes", "", static_cast<long>(device.largest_allocation)},
      {"", "local memory", describe_bytes(device.local_memory)},
      {"local_memory_bytes", "", static_cast<long>(device.local_memory)},
      {"largest_group", "largest work-group", static_cast<long>(device.largest_group)},
      {"fp64", "FP64", device.has_fp64},
      {"matrix_units", "matrix units", matrix_units(device)},
      {"id", "id in programs",
       position == selection.visible.end() ? Value() : Value(position - selection.visible.begin())},
      {"chosen", "chosen", is_chosen},
      {"reason", "why", is_chosen && chosen_by_option ? "named by --device" : selection.reasons[index]},
      {"variants", "", variants(families().front(), device)}};
  for (const Family& family : families())
    record.push_back({family.name + "_variants", family.name + " variants", variants(family, device)});
  add_extensions(record, device);
  return record;
}

}  // namespace

void add_listing(Report& report, std::optional<std::size_t> chosen, bool chosen_by_option) {
  const Inventory& inventory = runtime().inventory();
  Section& platforms = report.add({"platforms", "Platforms"});
  for (const PlatformInfo& platform : inventory.platforms) {
    platforms.records.push_back({{"name", "name", platform.name},
                                 {"devices", "devices", static_cast<long>(platform.device_count)},
                                 {"version", "version", platform.version}});
  }
  Section& devices = report.add({"devices", "Devices", Section::Form::list});
  for (std::size_t index = 0; index < inventory.devices.size(); ++index) {
    devices.records.push_back(describe_device(index, index == chosen, chosen_by_option));
  }
  Section& problems = report.add({"problems", "Problems", Section::Form::list});
  for (const Advice& advice : diagnose(inventory, this_machine())) {
    problems.records.push_back({{"problem", "problem", advice.problem}, {"remedy", "remedy", advice.remedy}});
  }
}

}  // namespace xs::apps

#include "xstune/entry_rows.hpp"

#include <algorithm>

#include "cases/registry.hpp"
#include "cli/device_identity.hpp"
#include "cli/tool.hpp"
#include "dense/crossover.hpp"
#include "runtime/runtime.hpp"
#include "support/text.hpp"

namespace xs::apps {

Record entry_row(const ParameterEntry& entry) {
  return {{"device", "for device", entry.device},
          {"family", "family", entry.family},
          {"type", "type", entry.type},
          {"case", "case", entry.problem},
          {"variant", "variant", entry.variant},
          {"parameters", "parameters", describe(entry.parameters)},
          {"tuned_at", "", unless_empty(entry.tuned_at)}};
}

std::vector<std::string> families_with_parameters() {
  std::vector<std::string> names;
  for (const Family& known : families()) {
    if (known.validate_entry != nullptr) names.push_back(known.name);
  }
  names.emplace_back(dense::kOffloadFamily);
  return names;
}

DeviceFilter::DeviceFilter(const std::string& text) : name_(text) {
  if (text.empty()) return;
  const std::vector<DeviceInfo>& devices = runtime().inventory().devices;
  is_whole_name_ = parse_device_index(text) || std::ranges::any_of(devices, [&](const DeviceInfo& one) {
                     return identity_of(one).is_named_by(text);
                   });
  CommonOptions common;
  common.device = text;
  if (is_whole_name_) name_ = devices.at(common.device_index()).name;
}

bool DeviceFilter::passes(const ParameterEntry& entry) const {
  return is_whole_name_ ? entry.device == name_ : contains_ignoring_case(entry.device, name_);
}

void EntryFilter::add_to(CommandLine& command_line) {
  command_line.option("problem", "PROBLEM", problems, "Only these shapes or classes, such as 23x23x23 or large");
  command_line.choice("--family", family, families_with_parameters(), "Only this family");
  command_line.choice("--type", type, {"s", "d", "c", "z"}, "Only this element type");
}

bool EntryFilter::passes(const ParameterEntry& entry) const {
  // A shape with a large B has "/plain-b" behind it.
  const auto is_meant = [&](const std::string& problem) {
    return entry.problem == lowercase(problem) || entry.problem.starts_with(lowercase(problem) + '/');
  };
  return (family.empty() || entry.family == family) && (type.empty() || entry.type == type) &&
         (problems.empty() || std::ranges::any_of(problems, is_meant));
}

}  // namespace xs::apps

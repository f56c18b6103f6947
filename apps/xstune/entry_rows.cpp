#include "xstune/entry_rows.hpp"

#include <algorithm>

#include "cases/registry.hpp"
#include "dense/crossover.hpp"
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

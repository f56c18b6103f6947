// Parameter entries as the commands choose and print them.
#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "cli/report.hpp"
#include "select/parameter_file.hpp"

namespace xs::apps {

Record entry_row(const ParameterEntry& entry);

std::vector<std::string> families_with_parameters();

// An empty filter lets every entry pass.
struct EntryFilter {
  void add_to(CommandLine& command_line);
  [[nodiscard]] bool passes(const ParameterEntry& entry) const;

  std::string family, type;
  std::vector<std::string> problems;
};

}  // namespace xs::apps

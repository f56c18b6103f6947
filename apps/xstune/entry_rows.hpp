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

// The value of --device where entries are chosen. They may be for devices that this host lacks.
class DeviceFilter {
 public:
  static constexpr const char* kHelp =
      "Only the entries of this device: its number in xsinfo's list, its PCI address or UUID, or part of a name";

  // Throws UsageError for a number that no device has.
  explicit DeviceFilter(const std::string& text);
  [[nodiscard]] bool passes(const ParameterEntry& entry) const;

 private:
  std::string name_;
  bool is_whole_name_ = false;
};

// An empty filter lets every entry pass.
struct EntryFilter {
  void add_to(CommandLine& command_line);
  [[nodiscard]] bool passes(const ParameterEntry& entry) const;

  std::string family, type;
  std::vector<std::string> problems;
};

}  // namespace xs::apps

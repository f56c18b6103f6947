// Tuned parameters as JSON. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "select/parameters.hpp"

namespace xs {

struct ParameterEntry {
  std::string device;  // a name, an architecture, or "*"
  std::string family;
  std::string type;
  std::string problem;
  std::string variant;
  Parameters parameters;
  std::string tuned_at{};  // UTC in ISO 8601, so that the later one sorts last
  std::string file{};      // where it was read

  [[nodiscard]] auto key() const { return std::tie(device, family, type, problem, variant); }
};

using ParameterEntries = std::vector<ParameterEntry>;

// Both throw UsageError, naming the file and the line or entry.
ParameterEntries parse_parameters(const std::string& name, std::string_view text);
ParameterEntries read_parameters(const std::filesystem::path& file);
// Every .json file of a folder, the latest entry first. A broken file is skipped with a warning.
ParameterEntries read_parameter_folder(const std::filesystem::path& folder);

// An entry to a line.
std::string parameters_as_json(const ParameterEntries& entries);

}  // namespace xs

// Tuned parameters as JSON. docs/formats.md describes the file.
#pragma once

#include <ctime>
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
  std::string tuned_at{};  // empty or from utc_text(), so that it sorts as text
  std::string file{};      // where it was read

  [[nodiscard]] auto key() const { return std::tie(device, family, type, problem, variant); }
};

using ParameterEntries = std::vector<ParameterEntry>;

// ISO 8601, as in "2026-12-25T14:00:00.000Z".
std::string utc_text(std::time_t seconds, long milliseconds);
// Any ISO 8601 time, or only a date, in that form. One without a zone counts as UTC. Empty if the text is neither.
std::string in_utc(std::string_view text);

// Both throw UsageError, naming the file and the line or entry.
ParameterEntries parse_parameters(const std::string& name, std::string_view text);
ParameterEntries read_parameters(const std::filesystem::path& file);
// Every .json file of a folder, the latest entry first. A broken file is skipped with a warning.
ParameterEntries read_parameter_folder(const std::filesystem::path& folder);

// One entry per line.
std::string parameters_as_json(const ParameterEntries& entries);

}  // namespace xs

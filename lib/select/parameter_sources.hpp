#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/device/device_info.hpp"
#include "select/parameter_file.hpp"

namespace xs {

// The entries of one origin, indexed by problem so that a lookup stays quick with thousands of them.
class ParameterSource {
 public:
  using Found = std::vector<const ParameterEntry*>;

  ParameterSource(std::string origin, ParameterEntries entries);

  void add(ParameterEntry entry);

  // "environment", "tuned", "site" or "built-in"
  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] const ParameterEntries& entries() const { return entries_; }

  // The problem's entries that apply to the device, latest first. In a tie, one that names the device comes first.
  [[nodiscard]] Found find(const DeviceInfo& device, std::string_view family, std::string_view type,
                           std::string_view problem) const;
  // The same for all problems whose name begins with one of `starts`. No start may begin with another.
  [[nodiscard]] Found find_by_start(const DeviceInfo& device, std::string_view family, std::string_view type,
                                    const std::vector<std::string>& starts = {""}) const;

 private:
  using Key = std::tuple<std::string, std::string, std::string>;  // family, type and problem

  std::string origin_;
  ParameterEntries entries_;
  std::multimap<Key, std::size_t> positions_;
};

// In order of precedence; read once. What cannot be read is skipped with a warning.
const std::vector<ParameterSource>& parameter_sources();

// Those below LIBXSTREAM_PARAMS, read anew and whatever that variable says.
std::vector<ParameterSource> read_installed_parameters();

// Where xstune puts its winners; empty if there is no home.
std::filesystem::path tuned_folder();

// Warns of the family's entries with a mistyped problem, which no lookup would ever reach. `validate` returns what is
// wrong with an entry, or nothing.
void warn_of_unknown_problems(std::string_view family,
                              const std::function<std::string(const ParameterEntry&)>& validate);

}  // namespace xs

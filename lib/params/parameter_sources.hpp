#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "params/parameter_file.hpp"
#include "runtime/device_info.hpp"

namespace xs {

// Why the entry is of no kernel family; empty if it is of one. Each family judges the rest of its entries.
std::string family_fault(const ParameterEntry& entry);

struct ParameterSource {
  std::string origin;  // "environment", "tuned" or "built-in"
  ParameterEntries entries;
};

// In order of precedence; read once. What cannot be read is skipped with a warning.
const std::vector<ParameterSource>& parameter_sources();

// Where xstune puts its winners; empty if there is no home.
std::filesystem::path tuned_folder();

// The source's entries of one family and type that hold for the device: the latest first, then those with its name.
// An empty `problem` stands for all.
std::vector<const ParameterEntry*> entries_for(const ParameterSource& source, const DeviceInfo& device,
                                               std::string_view family, std::string_view type,
                                               std::string_view problem = "");

}  // namespace xs

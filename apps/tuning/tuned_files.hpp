#pragma once

#include <filesystem>
#include <functional>

#include "select/parameter_file.hpp"

namespace xs::apps {

// Adds entries to the user's parameter folder, which has one file for each device (and rank or array task). An entry
// replaces the one with its key, unless that was tuned later. Returns how many were taken.
std::size_t install(const ParameterEntries& entries, const std::filesystem::path& folder);

// The latest of `entries` for each key, unless the folder has one that is as late.
ParameterEntries newer_than_installed(ParameterEntries entries, const std::filesystem::path& folder);

// Takes entries out of all files in the folder, and removes a file that is left empty. Returns how many there were.
std::size_t uninstall(const std::function<bool(const ParameterEntry&)>& is_unwanted,
                      const std::filesystem::path& folder);

// The first entry for each key, sorted by key.
ParameterEntries without_repeats(ParameterEntries entries);

}  // namespace xs::apps

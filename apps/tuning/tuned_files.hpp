#pragma once

#include <filesystem>

#include "select/parameter_file.hpp"

namespace xs::apps {

// Puts entries into the user's parameter folder, a file to a device (and rank or array task), by atomic rename. Each
// replaces an entry with its key unless that one was tuned later. Returns how many were taken.
std::size_t install(const ParameterEntries& entries, const std::filesystem::path& folder);

// The first entry for each key, sorted by key.
ParameterEntries without_repeats(ParameterEntries entries);

}  // namespace xs::apps

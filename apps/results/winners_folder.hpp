#pragma once

#include <filesystem>

namespace xs::apps {

// Where a tool saves tuned parameters: tuned_folder(), or if the home is read-only a folder in the working folder,
// which it then names on stderr. Makes neither. Throws UsageError if neither can be written.
std::filesystem::path folder_for_winners();

}  // namespace xs::apps

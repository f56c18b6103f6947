#pragma once

#include <filesystem>
#include <vector>

namespace xs::apps {

// Of `path` and the files that ranks and array tasks wrote in its place, those of the job that ended last. Names those
// that it leaves out. Throws UsageError.
std::vector<std::filesystem::path> profiles_of_latest_job(const std::filesystem::path& path);

}  // namespace xs::apps

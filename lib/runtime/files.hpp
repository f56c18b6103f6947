#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xs {

std::optional<std::string> read_file(const std::filesystem::path& path);
// Readers see the old file or the new one, never a part. Throws std::system_error.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

std::string host_name();
// "run.json" becomes "run.HOST.RANK.json" under an MPI launcher, so that ranks never share a file.
std::filesystem::path path_for_rank(const std::filesystem::path& path);

// The files that ranks have written in the place of `path`, sorted.
std::vector<std::filesystem::path> files_of_ranks(const std::filesystem::path& path);

}  // namespace xs

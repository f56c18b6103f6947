#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace xs {

// The size limit of a parameter file or a profile, so that a wrong path cannot exhaust the memory.
inline constexpr std::size_t kLargestDocument = std::size_t{32} << 20U;

// Nothing, with errno set, on failure. A file of more than `most_bytes` gives EFBIG, before it is read if its size is
// known.
std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t most_bytes = kLargestDocument);
std::optional<std::string> read_descriptor(int descriptor, std::size_t most_bytes);
// Why read_file() has just failed, from errno.
std::string why_unread(std::size_t most_bytes = kLargestDocument);

// Readers see the old file or the new one, never a part. Throws std::system_error.
void replace_file(const std::filesystem::path& path, std::string_view content);
// The same, but a link, pipe or device (/dev/stdout, say) is written through.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

// Makes the folder if it is missing. False unless it is this user's, no link, and closed to others' writing.
bool make_private_folder(const std::filesystem::path& folder);

std::string host_name();

}  // namespace xs

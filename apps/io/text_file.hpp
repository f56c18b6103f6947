#pragma once

#include <cstddef>
#include <string>

namespace xs::apps {

inline constexpr std::size_t kLargestText = std::size_t{512} << 20U;

// The whole file, unzipped if it is gzip. "-" is standard input. Throws UsageError, and stops reading as soon as the
// text exceeds `most_bytes`.
std::string read_text(const std::string& path, std::size_t most_bytes = kLargestText);

}  // namespace xs::apps

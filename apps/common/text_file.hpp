#pragma once

#include <string>

namespace xs::apps {

// The whole file, unzipped if it is gzip. "-" is standard input. Throws UsageError.
std::string read_text(const std::string& path);

}  // namespace xs::apps

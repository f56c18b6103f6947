// Everything that the library prints. It goes to stderr, a whole line at a time.
#pragma once

#include <string_view>

namespace xs {

enum class Verbosity { device = 1, builds = 2, launches = 3 };

bool is_verbose(Verbosity level);
void log_line(std::string_view text);
// Each distinct text is printed once.
void warn_once(std::string_view text);
void report_error_once(std::string_view text);

}  // namespace xs

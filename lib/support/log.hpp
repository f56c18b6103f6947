// Everything that the library prints. It goes to stderr, a whole line at a time.
#pragma once

#include <string_view>

namespace xs {

void log_line(std::string_view text);
// Each distinct text is printed once.
void warn_once(std::string_view text);
void report_error_once(std::string_view text);

}  // namespace xs

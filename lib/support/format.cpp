#define FMT_HEADER_ONLY
#include "support/format.hpp"

#include <fmt/ranges.h>

#include "support/text.hpp"

std::string xs::formatted_from(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

std::string xs::joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

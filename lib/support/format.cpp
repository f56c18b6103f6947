#define FMT_HEADER_ONLY
#include "support/format.hpp"

std::string xs::formatted_from(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

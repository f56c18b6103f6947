// fmt's formatting, compiled once in format.cpp. Used header-only in every file, it would triple the build time.
#pragma once

#ifndef FMT_HEADER_ONLY
#define FMT_ASSERT(condition, message) ((void)0)  // its handler lives in fmt's library, which we do not link
#endif
#include <fmt/core.h>

#include <string>

namespace xs {

std::string formatted_from(fmt::string_view format, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<Args...> format, Args&&... arguments) {
#if FMT_VERSION >= 100000
  return formatted_from(format.get(), fmt::make_format_args(arguments...));
#else
  return formatted_from(format, fmt::make_format_args(arguments...));
#endif
}

}  // namespace xs

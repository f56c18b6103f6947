#pragma once

#include <stdexcept>
#include <utility>

#include "support/format.hpp"

namespace xs {

// Something wrong in what a user wrote: a file, or a tool's arguments.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(formatted(format, std::forward<Args>(args)...));
}

}  // namespace xs

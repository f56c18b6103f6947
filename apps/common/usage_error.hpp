#pragma once

#include <stdexcept>
#include <utility>

#include "runtime/format.hpp"

namespace xs::apps {

// Bad usage or input: exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(formatted(format, std::forward<Args>(args)...));
}

}  // namespace xs::apps

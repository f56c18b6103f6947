#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "libxstream.h"
#include "support/format.hpp"

namespace xs {

enum class Status {
  argument = LIBXSTREAM_ERROR_ARGUMENT,
  no_device = LIBXSTREAM_ERROR_NO_DEVICE,
  out_of_memory = LIBXSTREAM_ERROR_OUT_OF_MEMORY,
  unsupported = LIBXSTREAM_ERROR_UNSUPPORTED,
  build = LIBXSTREAM_ERROR_BUILD,
  driver = LIBXSTREAM_ERROR_DRIVER,
  lost_work = LIBXSTREAM_ERROR_LOST_WORK,
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& text) : std::runtime_error(text), status_(status) {}
  [[nodiscard]] Status status() const noexcept { return status_; }

 private:
  Status status_;
};

template <class... Args>
[[noreturn]] void fail(Status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, formatted(format, std::forward<Args>(args)...));
}

// Inside a catch block: the exception in flight as an Error, whether it came from us, OpenCL or the C++ library.
Error current_error();

// "CL_OUT_OF_RESOURCES (-5)"
std::string describe_cl_code(int code);

}  // namespace xs

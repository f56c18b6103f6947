// A JSON list that grows at its end. It is valid after every addition, so a job that is killed leaves a usable trace.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "support/descriptor.hpp"

namespace xs {

class TraceFile {
 public:
  // Viewers cannot open much more.
  static constexpr std::size_t kLargest = std::size_t{512} << 20U;

  // Both throw std::exception if the file cannot be written, or would exceed `most_bytes` or `ulimit -f`.
  TraceFile(std::filesystem::path path, const std::string& first_element, std::size_t most_bytes = kLargest);
  // Each of the elements begins with a comma.
  void append(std::string elements);

 private:
  void write_at_end(const std::string& text) const;

  std::filesystem::path path_;
  Descriptor file_;
  std::size_t most_bytes_, end_ = 0;
};

}  // namespace xs

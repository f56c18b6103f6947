// Turns kernel text with GSParLib's macros or CUDA's spellings into OpenCL C.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compat/gspar/prelude.hpp"

namespace xs::gspar {

class Dialect {
 public:
  using Names = std::set<std::string, std::less<>>;

  // All of one program's text. Names that it defines itself keep their meaning.
  explicit Dialect(std::string_view program);

  // The functions that the translated text calls.
  [[nodiscard]] std::string prelude(Device& device) const { return checked_prelude(device, needed_); }
  // `part` is the program or a piece of it.
  [[nodiscard]] std::string to_opencl(std::string_view part) const;

 private:
  Names own_names_;
  Names space_macros_;  // those that stand for an address space
  std::vector<Functions> needed_;
};

}  // namespace xs::gspar

// The arguments of upstream's benchmark: [REPEATS [SIZE]] then M N K or MxNxK, then [C-BLOCKS [A-BLOCKS [B-BLOCKS]]].
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/stack.hpp"

namespace xs::apps {

// What is left out or 0 has its default.
struct PositionalForm {
  smm::Shape shape;
  int repeats = 0, size = 0;
  BlockCounts counts{};
};

// Nothing if the words are not in that form, such as a plain list of shapes. A size with a unit, such as 1M, is the
// bytes of A, B and the stack together. Throws UsageError.
std::optional<PositionalForm> parse_positional_form(const std::vector<std::string>& words, ElementType type);

// A file with such arguments on each line. Empty unless a line has a shape MxNxK beside numbers, since three numbers
// alone are a shape in our lists.
std::vector<PositionalForm> read_positional_forms(const std::string& path, ElementType type);

}  // namespace xs::apps

#include "smm/problem.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "support/text.hpp"

namespace xs::smm {

std::string describe(const Shape& shape) { return formatted("{}x{}x{}", shape.m, shape.n, shape.k); }

std::string describe(const Problem& problem) {
  if (problem.is_uniform()) return describe(problem.shape) + (problem.b_transposed ? "" : "/plain-b");
  return problem.kind == StackKind::mixed_small ? "mixed-small" : "mixed-large";
}

std::optional<Problem> parse_problem(ElementType type, std::string_view text) {
  for (const StackKind kind : {StackKind::mixed_small, StackKind::mixed_large}) {
    if (text == describe(Problem{type, kind})) return Problem{type, kind};
  }
  Problem problem{type, StackKind::uniform, {}, text.find('/') == std::string_view::npos};
  std::string_view rest = text;
  for (int* extent : {&problem.shape.m, &problem.shape.n, &problem.shape.k}) {
    const std::string_view digits = rest.substr(0, rest.find_first_of("x/"));
    *extent = parse_int(digits).value_or(0);
    if (*extent < 1 || *extent > kLargestExtent) return std::nullopt;
    rest.remove_prefix(std::min(rest.size(), digits.size() + 1));
  }
  return describe(problem) == text ? std::optional(problem) : std::nullopt;
}

}  // namespace xs::smm

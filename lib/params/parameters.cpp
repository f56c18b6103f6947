#include "params/parameters.hpp"

#include <numeric>

#include "runtime/format.hpp"

namespace xs {

std::string describe(const Parameters& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) text += formatted("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::vector<int> values_up_to(int last) {
  std::vector<int> values(static_cast<std::size_t>(last));
  std::iota(values.begin(), values.end(), 1);
  return values;
}

}  // namespace xs

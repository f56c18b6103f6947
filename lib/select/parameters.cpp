#include "select/parameters.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "support/format.hpp"
#include "support/text.hpp"

namespace xs {

std::string describe(const Parameters& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) text += formatted("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

Parameters parse_parameter_list(std::string_view text) {
  Parameters parameters;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    parameters[word.substr(0, equals)] = parse_int(word.substr(equals + 1)).value_or(0);
  }
  return parameters;
}

std::string violation(const ParameterSpace& space, const Parameters& parameters) {
  for (const auto& [name, value] : parameters) {
    const auto values = space.find(name);
    if (values == space.end()) return formatted("there is no parameter '{}'", name);
    if (std::find(values->second.begin(), values->second.end(), value) == values->second.end())
      return formatted("{} cannot be {}", name, value);
  }
  return parameters.size() == space.size() ? "" : "a parameter is missing";
}

Parameters completed(Parameters parameters, Parameters defaults) {
  parameters.merge(defaults);
  return parameters;
}

std::string macro_for(std::string name) {
  for (char& letter : name) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return name;
}

std::vector<int> values_up_to(int last) {
  std::vector<int> values(static_cast<std::size_t>(last));
  std::iota(values.begin(), values.end(), 1);
  return values;
}

}  // namespace xs

#include "io/dbcsr_parameters.hpp"

#include "io/text_lines.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

int extent_of(const Json& entry, const std::string& key) {
  if (!entry.is_object()) refuse(R"(expected an object with "m", "n" and "k")");
  for (const auto& [name, value] : entry.items()) {
    if (lowercase(name) != key) continue;
    const std::string text = value.is_string() ? value.get<std::string>() : json_text(value);
    if (const std::optional<int> extent = parse_whole(trimmed(text))) return *extent;
    refuse(R"("{}" must be a whole number, not {})", key, excerpt(json_text(value)));
  }
  refuse(R"("{}" is missing)", key);
}

}  // namespace

// A list of shapes may have a title in brackets, but no brace follows there.
bool is_dbcsr_parameters(const std::string& name, std::string_view text) {
  if (lowercase(name).ends_with(".json")) return true;
  constexpr std::string_view kBlanks = " \t\r\n", kBlanksAndBom = " \t\r\n\xEF\xBB\xBF";
  const std::size_t first = text.find_first_not_of(kBlanksAndBom);
  if (first == std::string_view::npos || text[first] != '[') return false;
  const std::size_t second = text.find_first_not_of(kBlanks, first + 1);
  return second != std::string_view::npos && text[second] == '{';
}

void for_each_dbcsr_shape(const std::string& name, std::string_view text, const std::function<void(Shape)>& visit) {
  if (text.size() > kLargestDocument) refuse("{}: it is larger than {}", name, describe_bytes(kLargestDocument));
  const Json entries = parse_json(name, text);
  if (!entries.is_array())
    refuse(R"({}: expected a list of objects with "m", "n" and "k", as in DBCSR's parameters_*.json)", name);
  for (int number = 1; const Json& entry : entries) {
    try {
      visit(checked({extent_of(entry, "m"), extent_of(entry, "n"), extent_of(entry, "k")}));
    } catch (const UsageError& error) {
      refuse("{}: entry {}: {}", name, number, error.what());
    }
    ++number;
  }
}

}  // namespace xs::apps

#include "support/json.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs {

namespace {

// Each open bracket costs the parser a hundred bytes.
bool is_nested_too_deeply(std::string_view text) {
  constexpr int kDeepest = 1000;
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= kDeepest; ++at) {
    const char sign = text[at];
    if (sign == '\\') ++at;
    if (sign == '"') is_in_string = !is_in_string;
    if (!is_in_string) depth += sign == '[' || sign == '{' ? 1 : sign == ']' || sign == '}' ? -1 : 0;
  }
  return depth > kDeepest;
}

}  // namespace

Json parse_document(const std::string& name, std::string_view text, std::string_view format, int newest_version) {
  check_text(name, text);
  if (is_nested_too_deeply(text)) refuse("{}: its brackets are nested too deeply", name);
  Json document;
  try {
    document = Json::parse(text, nullptr, true, true);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte > 0 ? error.byte - 1 : 0);
    const std::string_view message = error.what();
    refuse("{}:{}: not valid JSON{}", name, 1 + std::count(before.begin(), before.end(), '\n'),
           message.substr(message.find(':')));
  } catch (const Json::exception& error) {
    refuse("{}: not valid JSON: {}", name, error.what());
  }
  if (!document.is_object() || document["format"] != format || !document["version"].is_number() ||
      !document["entries"].is_array()) {
    refuse(R"({}: expected an object with "format": "{}", "version" and "entries")", name, format);
  }
  if (document["version"] > newest_version) {
    refuse("{}: format version {} is from a newer libxstream; this one reads up to {}", name,
           document["version"].dump(), newest_version);
  }
  return document;
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace xs

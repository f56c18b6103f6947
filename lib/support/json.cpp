#include "support/json.hpp"

#include <algorithm>
#include <tuple>

#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs {

namespace {

// Deep nesting would take much memory to parse, and much stack to copy. Our documents have a few levels. This is a pass
// of its own that keeps nothing: with a callback, nlohmann's parser searches a whole list after each object that it
// keeps.
void check_depth(const std::string& name, std::string_view text) {
  constexpr int kMaxDepth = 1000;
  const auto discard = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxDepth) refuse("{}: its brackets are nested too deeply", name);
    return false;
  };
  std::ignore = Json::parse(text, discard, true, true);
}

}  // namespace

Json parse_json(const std::string& name, std::string_view text) {
  check_text(name, text);
  try {
    check_depth(name, text);
    return Json::parse(text, nullptr, true, true);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte > 0 ? error.byte - 1 : 0);
    const std::string_view message = error.what();
    refuse("{}:{}: not valid JSON{}", name, 1 + std::count(before.begin(), before.end(), '\n'),
           message.substr(message.find(':')));
  } catch (const Json::exception& error) {
    refuse("{}: not valid JSON: {}", name, error.what());
  }
}

Json parse_document(const std::string& name, std::string_view text, std::string_view format, int newest_version) {
  Json document = parse_json(name, text);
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

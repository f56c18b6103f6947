

#include "cli/report.hpp"
#include "libxstream.h"
#include "support/json.hpp"

namespace xs::apps {
namespace {

Json object_of(const Record& record) {
  Json object = Json::object();
  for (const Field& field : record) {
    if (field.key.empty()) continue;
    Json& slot = object[field.key];
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) slot = value;
        },
        field.value);
  }
  return object;
}

}  // namespace

std::string json_of(const Record& record) { return json_text(object_of(record)); }

std::string Report::json() const {
  Json document = {{"tool", tool_}, {"version", libxstream_version()}};
  for (const Section& section : sections_) {
    Json objects = Json::array();
    for (const Record& record : section.records) objects.push_back(object_of(record));
    document[section.key] = section.form == Section::Form::record && !objects.empty() ? objects.front() : objects;
  }
  return json_text(document, 2) + '\n';
}

}  // namespace xs::apps

#include <nlohmann/json.hpp>

#include "common/report.hpp"
#include "libxstream.h"

namespace xs::apps {
namespace {

using Json = nlohmann::ordered_json;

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

std::string Report::json() const {
  Json document = {{"tool", tool_}, {"version", libxstream_version()}};
  for (const Section& section : sections_) {
    Json objects = Json::array();
    for (const Record& record : section.records) objects.push_back(object_of(record));
    document[section.key] = section.form == Section::Form::record && !objects.empty() ? objects.front() : objects;
  }
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace xs::apps

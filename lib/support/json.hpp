#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace xs {

using Json = nlohmann::ordered_json;

// Any JSON. Comments and a BOM are allowed. Throws UsageError, naming the file and the line.
Json parse_json(const std::string& name, std::string_view text);

// Reads one of our documents: checks its "format" and "version", and that "entries" is a list.
Json parse_document(const std::string& name, std::string_view text, std::string_view format, int newest_version);

// Bytes that are no UTF-8, as a driver's names may be, are replaced. An `indent` of -1 gives one line.
std::string json_text(const Json& value, int indent = -1);

}  // namespace xs

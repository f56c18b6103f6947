#include "select/parameter_file.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "support/files.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs {
namespace {

constexpr const char* kFormat = "libxstream-parameters";
constexpr int kVersion = 1;

std::string time_of_tuning(const std::string& text, const std::string& file) {
  std::string utc = in_utc(text);
  if (utc.empty() && !text.empty())
    warn_once(formatted(R"({}: "tuned_at" is no ISO 8601 time, so that entry counts as oldest)", file));
  return utc;
}

ParameterEntry entry_of(const Json& json, const std::string& file) {
  const auto text = [&](const char* key) {
    if (!json.contains(key) || !json[key].is_string()) refuse(R"("{}" must be a string)", key);
    return json[key].get<std::string>();
  };
  ParameterEntry entry{text("device"),
                       lowercase(text("family")),
                       lowercase(text("type")),
                       lowercase(text("problem")),
                       lowercase(text("variant")),
                       {},
                       json.contains("tuned_at") ? time_of_tuning(text("tuned_at"), file) : "",
                       file};
  if (!json.contains("parameters") || !json["parameters"].is_object()) refuse(R"("parameters" must be an object)");
  for (const auto& [name, value] : json["parameters"].items()) {
    const bool is_whole = value.is_number() && std::abs(value.get<double>()) < 1e9 && value == value.get<int>();
    if (!is_whole) refuse(R"(the parameter "{}" must be a whole number)", name);
    entry.parameters[lowercase(name)] = value.get<int>();
  }
  return entry;
}

}  // namespace

std::string utc_text(std::time_t seconds, long milliseconds) {
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", ::gmtime_r(&seconds, &utc));
  return formatted("{}.{:03}Z", text.data(), milliseconds);
}

std::string in_utc(std::string_view text) {
  std::tm time{};
  const std::string lower = lowercase(trimmed(text));
  const char* rest = lower.c_str();
  const auto take = [&](const char* format) {
    std::tm longer = time;
    const char* end = ::strptime(rest, format, &longer);
    if (end != nullptr) rest = end, time = longer;
    return end != nullptr;
  };
  const bool has_date = take("%Y-%m-%d") && time.tm_year >= 70;
  if (take("t%H:%M") || take(" %H:%M")) take(":%S");
  long milliseconds = 0;
  if (take(".")) {
    for (long weight = 100; *rest >= '0' && *rest <= '9'; weight /= 10) milliseconds += weight * (*rest++ - '0');
  }
  if (!take(" z") && !take(" utc")) take(" %z");
  const long offset = time.tm_gmtoff;  // timegm() resets it
  return has_date && *rest == '\0' ? utc_text(::timegm(&time) - offset, milliseconds) : "";
}

ParameterEntries parse_parameters(const std::string& name, std::string_view text) {
  const Json document = parse_document(name, text, kFormat, kVersion);
  ParameterEntries entries;
  try {
    for (const Json& entry : document["entries"]) entries.push_back(entry_of(entry, name));
  } catch (const UsageError& error) {
    refuse("{}: entry {}: {}", name, entries.size() + 1, error.what());
  }
  return entries;
}

ParameterEntries read_parameters(const std::filesystem::path& file) {
  const std::optional<std::string> text = read_file(file);
  if (!text) refuse("{}: {}", file.string(), why_unread());
  return parse_parameters(file, *text);
}

ParameterEntries read_parameter_folder(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& item : std::filesystem::directory_iterator(folder, absent)) {
    if (lowercase(item.path().extension().string()) == ".json") files.insert(item.path());
  }
  ParameterEntries all;
  for (const std::filesystem::path& file : files) {
    try {
      // Opening a pipe would wait for ever.
      if (std::filesystem::is_other(file, absent)) refuse("{}: this is no plain file", file.string());
      const ParameterEntries entries = read_parameters(file);
      all.insert(all.end(), entries.begin(), entries.end());
    } catch (const UsageError& error) {
      warn_once(formatted("{}; the file is skipped", error.what()));
    }
  }
  std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.tuned_at > b.tuned_at; });
  return all;
}

std::string parameters_as_json(const ParameterEntries& entries) {
  std::string text = formatted(R"({{"format": "{}", "version": {}, "entries": [)", kFormat, kVersion);
  for (const ParameterEntry& entry : entries) {
    text += &entry == entries.data() ? "\n" : ",\n";
    text += json_text({{"device", entry.device},
                       {"family", entry.family},
                       {"type", entry.type},
                       {"problem", entry.problem},
                       {"variant", entry.variant},
                       {"parameters", entry.parameters},
                       {"tuned_at", entry.tuned_at}});
  }
  return text + "\n]}\n";
}

}  // namespace xs

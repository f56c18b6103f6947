#include "cli/report.hpp"

#include <algorithm>
#include <cstdio>

#include "support/format.hpp"

namespace xs::apps {
namespace {

std::string record_text(const Record& record) {
  std::size_t width = 0;
  for (const Field& field : record) width = std::max(width, field.title.size());
  std::string text;
  for (const Field& field : record) {
    if (!field.title.empty()) text += formatted("  {:<{}}  {}\n", field.title, width, text_of(field));
  }
  return text;
}

std::string table_text(const std::vector<Record>& records) {
  std::vector<std::string> lines(records.size() + 1);
  for (std::size_t column = 0; column < records.front().size(); ++column) {
    std::vector<std::string> cells = {records.front()[column].title};
    if (cells.front().empty()) continue;
    bool is_numeric = false;
    for (const Record& record : records) {
      const Value& value = record[column].value;
      is_numeric = is_numeric || std::holds_alternative<long>(value) || std::holds_alternative<double>(value);
      cells.push_back(text_of(record[column]));
    }
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, cell.size());
    for (std::size_t row = 0; row < cells.size(); ++row) {
      lines[row] += is_numeric ? formatted("  {:>{}}", cells[row], width) : formatted("  {:<{}}", cells[row], width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace

std::string text_of(const Field& field) {
  if (const auto* text = std::get_if<std::string>(&field.value)) return *text;
  if (const auto* truth = std::get_if<bool>(&field.value)) return *truth ? "yes" : "no";
  if (const auto* whole = std::get_if<long>(&field.value))
    return formatted_from(field.format, fmt::make_format_args(*whole));
  if (const auto* real = std::get_if<double>(&field.value))
    return formatted_from(field.format, fmt::make_format_args(*real));
  return "-";
}

void Report::add_device(const DeviceInfo& device) {
  add({"device",
       formatted("Device: {} ({}, driver {})", device.name, device.platform, device.driver),
       Section::Form::record,
       {{{"name", "", device.name}, {"platform", "", device.platform}, {"driver", "", device.driver}}}});
}

std::string Report::text() const {
  std::string text;
  for (const Section& section : sections_) {
    if (section.records.empty()) continue;
    if (!text.empty()) text += '\n';
    if (!section.title.empty()) text += section.title + '\n';
    if (section.form == Section::Form::table) {
      text += table_text(section.records);
      continue;
    }
    for (const Record& record : section.records) {
      if (&record != section.records.data()) text += '\n';
      text += record_text(record);
    }
  }
  return text;
}

void Report::print(bool as_json) const { std::fputs((as_json ? json() : text()).c_str(), stdout); }

}  // namespace xs::apps

#include "cli/report.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cli/device_identity.hpp"
#include "cli/device_loop.hpp"
#include "libxstream.h"
#include "support/format.hpp"
#include "support/json.hpp"

namespace xs::apps {
namespace {

Record announced_run;
bool has_open_list = false;

void put(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void for_each_record(const Section& section, const RecordVisitor& visit) {
  for (const Record& record : section.records) visit(record);
  if (section.source) section.source(visit);
}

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

// Returns whether anything was printed. A long table is aligned a page at a time, which bounds the memory.
bool print_text(const Section& section, bool follows_another) {
  constexpr std::size_t kPageRows = 1000;
  const bool is_table = section.form == Section::Form::table;
  bool has_begun = false;
  std::vector<Record> page;
  for_each_record(section, [&](const Record& record) {
    if (has_begun ? !is_table : follows_another) put("\n");
    if (!std::exchange(has_begun, true) && !section.title.empty()) put(section.title + '\n');
    if (!is_table) return put(record_text(record));
    if (page.size() == kPageRows) put(table_text(std::exchange(page, {})));
    page.push_back(record);
  });
  if (!page.empty()) put(table_text(page));
  return has_begun;
}

std::string json_of(const Record& record) {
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
  return json_text(object);
}

void print_json(const Section& section) {
  put(formatted(",\n{}: ", json_text(section.key)));
  if (section.form == Section::Form::record && !section.records.empty()) return put(json_of(section.records.front()));
  const char* separator = "\n  ";
  put("[");
  for_each_record(section, [&](const Record& record) { put(std::exchange(separator, ",\n  ") + json_of(record)); });
  put("]");
}

std::string csv_cell(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return std::holds_alternative<std::monostate>(value) ? "" : text_of({"", "", value});
  const bool is_formula = !text->empty() && std::string_view("=+-@\t\r").find(text->front()) != std::string_view::npos;
  if (!is_formula && text->find_first_of(",;\"\r\n") == std::string::npos) return *text;
  std::string quoted = is_formula ? "\"'" : "\"";
  for (const char c : *text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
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
  const auto [index, pci_address, uuid] = identity_of(device);
  add({"device",
       formatted("Device {}: {} ({}{}, driver {})", index.value_or(0), device.name,
                 pci_address.empty() ? "" : pci_address + ", ", device.platform, device.driver),
       Section::Form::record,
       {{{"name", "", device.name},
         {"platform", "", device.platform},
         {"driver", "", device.driver},
         {"index", "", index.value_or(0)},
         {"pci_address", "", unless_empty(pci_address)},
         {"uuid", "", unless_empty(uuid)}}}});
}

void Report::print(bool as_json) const {
  const Section run{"run", "", Section::Form::record, {announced_run}};
  if (as_json) {
    const std::string head = formatted(R"({{"tool": "{}", "version": "{}")", tool_, libxstream_version());
    if (device_loop().has_started()) put(std::exchange(has_open_list, true) ? "," : head + ", \"runs\": [\n");
    put(head);
    for (const Section& section : sections_) print_json(section);
    if (!announced_run.empty()) print_json(run);
    return put("}\n");
  }
  bool has_begun = device_loop().is_past_first();
  for (const Section& section : sections_) has_begun |= print_text(section, has_begun);
  if (!announced_run.empty()) print_text(run, has_begun);
}

void announce_run(Record run) { announced_run = std::move(run); }

void end_reports() {
  if (std::exchange(has_open_list, false)) put("]}\n");
}

void print_csv(const Record& header, const RecordSource& source) {
  const auto put_line = [](const Record& record, const auto& cell_of) {
    std::string line;
    for (const Field& field : record) (line += cell_of(field)) += &field == &record.back() ? '\n' : ',';
    put(line);
  };
  put_line(header, [](const Field& field) { return field.key; });
  source([&](const Record& record) { put_line(record, [](const Field& field) { return csv_cell(field.value); }); });
}

}  // namespace xs::apps

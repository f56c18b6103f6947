#include "cli/row_printer.hpp"

#include <cstdio>

#include "libxstream.h"
#include "support/format.hpp"

namespace xs::apps {
namespace {

void print(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stdout); }

template <class CellOf>
void print_csv_line(const Record& row, const CellOf& cell_of) {
  std::string line;
  for (const Field& field : row) (line += cell_of(field)) += &field == &row.back() ? '\n' : ',';
  print(line);
}

}  // namespace

std::string csv_cell(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return std::holds_alternative<std::monostate>(value) ? "" : text_of({"", "", value});
  const bool is_formula = !text->empty() && std::string_view("=+-@\t\r").find(text->front()) != std::string_view::npos;
  if (!is_formula && text->find_first_of(",;\"\r\n") == std::string::npos) return *text;
  std::string quoted = is_formula ? "\"'" : "\"";
  for (const char c : *text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

RowPrinter::RowPrinter(const std::string& tool, const std::string& key, const Record& header, Form form)
    : form_(form), page_{key, ""} {
  if (form == Form::csv) print_csv_line(header, [](const Field& field) { return field.key; });
  if (form == Form::json)
    print(formatted(R"({{"tool": "{}", "version": "{}", "{}": [)", tool, libxstream_version(), key));
}

void RowPrinter::add(const Record& row) {
  constexpr std::size_t kPageRows = 1000;
  if (form_ == Form::csv) print_csv_line(row, [](const Field& field) { return csv_cell(field.value); });
  if (form_ == Form::json) print((is_first_ ? "\n" : ",\n") + json_of(row));
  if (form_ == Form::text) page_.records.push_back(row);
  if (page_.records.size() == kPageRows) print_page();
  is_first_ = false;
}

void RowPrinter::print_page() {
  Report report("");
  report.add(page_);
  report.print(false);
  page_.records.clear();
}

void RowPrinter::finish() {
  if (form_ == Form::json) print("\n]}\n");
  if (form_ == Form::text) print_page();
}

}  // namespace xs::apps

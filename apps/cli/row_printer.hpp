#pragma once

#include <string>

#include "cli/report.hpp"

namespace xs::apps {

// Prints any number of rows to stdout as they come, in bounded memory.
class RowPrinter {
 public:
  enum class Form { text, csv, json };

  // `header` has the keys and titles of all rows.
  RowPrinter(const std::string& tool, const std::string& key, const Record& header, Form form);

  void add(const Record& row);
  void finish();

 private:
  void print_page();

  Form form_;
  bool is_first_ = true;
  Section page_;
};

// Quoted where needed. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_cell(const Value& value);

}  // namespace xs::apps

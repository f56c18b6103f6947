// A tool's output, built once and printed as text, JSON or CSV.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/device/device_info.hpp"

namespace xs::apps {

using Value = std::variant<std::monostate, bool, long, double, std::string>;

struct Field {
  std::string key;    // in JSON
  std::string title;  // in text; empty for JSON only
  Value value;
  std::string format = "{}";  // of a number, in text
};

using Record = std::vector<Field>;
using RecordVisitor = std::function<void(const Record&)>;
// Calls the visitor for each record in turn, so that they need not all be in memory.
using RecordSource = std::function<void(const RecordVisitor&)>;

struct Section {
  enum class Form {
    record,  // one record: a line per field in text, an object in JSON
    list,    // several records: a line per field in text, an array in JSON
    table,   // several records: a row each in text, an array in JSON
  };

  std::string key;
  std::string title;
  Form form = Form::table;
  std::vector<Record> records{};
  RecordSource source{};  // more records, fetched while they are printed
};

class Report {
 public:
  explicit Report(std::string tool) : tool_(std::move(tool)) {}

  Section& add(Section section) { return sections_.emplace_back(std::move(section)); }
  void add_device(const DeviceInfo& device);
  void print(bool as_json) const;

 private:
  std::string tool_;
  std::deque<Section> sections_;
};

// From now on, reports end with this record of the run under way. An empty one takes that back.
void announce_run(Record run);
// With --device all, the devices' JSON documents are the list "runs" of one document, which this closes.
void end_reports();

// Null for an empty text.
inline Value unless_empty(const std::string& text) { return text.empty() ? Value() : Value(text); }

std::string text_of(const Field& field);

// `header` gives the keys of the records. Text that a spreadsheet would run as a formula gets an apostrophe in front.
void print_csv(const Record& header, const RecordSource& source);

}  // namespace xs::apps

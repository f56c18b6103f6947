// A tool's output, built once and shown as text or as JSON.
#pragma once

#include <deque>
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

struct Section {
  enum class Form {
    record,  // one record: a line per field, or an object
    list,    // several, each shown like that, or an array
    table,   // several: a row each, or an array
  };

  std::string key;
  std::string title;
  Form form = Form::table;
  std::vector<Record> records{};
};

class Report {
 public:
  explicit Report(std::string tool) : tool_(std::move(tool)) {}

  Section& add(Section section) { return sections_.emplace_back(std::move(section)); }
  void add_device(const DeviceInfo& device);
  void print(bool as_json) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

 private:
  std::string tool_;
  std::deque<Section> sections_;
};

std::string text_of(const Field& field);
// One line.
std::string json_of(const Record& record);

}  // namespace xs::apps

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace xs {

// Finds named whole numbers in the rows of a file. Without a header row they are all the columns, in order;
// a header row may reorder them and add others.
class Columns {
 public:
  explicit Columns(std::vector<std::string> names) : names_(std::move(names)) {}

  // True if the line is a header row, which then applies to the following lines.
  bool take_header(std::string_view line);
  [[nodiscard]] bool has_header() const { return !positions_.empty(); }
  // One value for each name. Throws UsageError.
  [[nodiscard]] std::vector<int> read(std::string_view line) const;

  // The text in another column of the header; empty if there is none.
  [[nodiscard]] std::string cell(std::string_view line, std::string_view name) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::size_t> positions_;
  std::vector<std::string> header_;
  char separator_ = ' ';
};

// A line before the data that does not start like a number.
bool looks_like_title(std::string_view line);

}  // namespace xs

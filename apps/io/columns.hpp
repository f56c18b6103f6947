#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_lines.hpp"

namespace xs {

// Finds named whole numbers in the rows of a file. Without a header row they are all the columns, in order;
// a header row may reorder them and add others.
class Columns {
 public:
  explicit Columns(std::vector<std::string> names) : names_(std::move(names)) {}

  // Visits the rows of data, reads the headers, and skips comments and titles. A line for which `is_row` holds is
  // never taken for a title.
  void for_each_row(const std::string& name, std::string_view text, const LineVisitor& visit,
                    const std::function<bool(std::string_view)>& is_row = {});

  [[nodiscard]] bool has_header() const { return !positions_.empty(); }
  [[nodiscard]] bool has_other_columns() const { return header_.size() > names_.size(); }
  // One value for each name. Throws UsageError.
  [[nodiscard]] std::vector<int> read(std::string_view line) const;

  // The text in another column of the header; empty if there is none.
  [[nodiscard]] std::string cell(std::string_view line, std::string_view name) const;

 private:
  bool take_header(std::string_view line, std::string_view next_row = {});
  void refuse_other_order(std::string_view remark) const;
  [[nodiscard]] bool is_title(std::string_view line) const;

  std::vector<std::string> names_;
  std::vector<std::size_t> positions_;
  std::vector<std::string> header_;
  char separator_ = ' ';  // a blank stands for all the separators of split_words()
};

}  // namespace xs

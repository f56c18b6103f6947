#include "runtime/columns.hpp"

#include <algorithm>

#include "runtime/text.hpp"
#include "runtime/text_lines.hpp"
#include "runtime/usage_error.hpp"

namespace xs {
namespace {

// With a real separator a cell may be empty, hold blanks, or be quoted.
std::vector<std::string> split_cells(std::string_view line, char separator) {
  if (separator == ' ') return split_words(line);
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char c : line) {
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  return cells;
}

}  // namespace

bool Columns::take_header(std::string_view line) {
  if (!looks_like_title(line)) return false;
  for (const char separator : {';', ',', '\t', '|', ':', ' '}) {
    const std::vector<std::string> cells = split_cells(lowercase(line), separator);
    std::vector<std::size_t> positions;
    for (const std::string& name : names_) {
      const auto found = std::find(cells.begin(), cells.end(), name);
      if (found != cells.end()) positions.push_back(static_cast<std::size_t>(found - cells.begin()));
    }
    // A title may name the columns in passing: "Shapes as M N K".
    if (positions.size() != names_.size() || (separator == ' ' && cells.size() != names_.size())) continue;
    positions_ = positions;
    header_ = cells;
    separator_ = cells.size() == names_.size() ? ' ' : separator;
    return true;
  }
  return false;
}

std::vector<int> Columns::read(std::string_view line) const {
  const std::vector<std::string> cells = split_cells(line, separator_);
  std::vector<int> values;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const std::size_t position = has_header() ? positions_[index] : index;
    if (position >= cells.size() || (separator_ == ' ' && cells.size() != names_.size())) {
      std::string wanted;
      for (const std::string& name : names_) wanted += (wanted.empty() ? "" : " ") + name;
      refuse("expected the {} numbers '{}', but found {} in '{}'{}", names_.size(), wanted, cells.size(), excerpt(line),
             cells.size() > names_.size() ? "; more columns need a header row that names these" : "");
    }
    const std::optional<int> value = parse_whole(cells[position]);
    if (!value) refuse("{} is '{}', which is not a whole number of 32 bits", names_[index], excerpt(cells[position]));
    values.push_back(*value);
  }
  return values;
}

std::string Columns::cell(std::string_view line, std::string_view name) const {
  const std::vector<std::string> cells = split_cells(line, separator_);
  const auto position = static_cast<std::size_t>(std::find(header_.begin(), header_.end(), name) - header_.begin());
  return position < std::min(header_.size(), cells.size()) ? cells[position] : "";
}

bool looks_like_title(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t,;:|\"'+-=*.");
  return first == std::string_view::npos || line[first] < '0' || line[first] > '9';
}

}  // namespace xs

#include "io/columns.hpp"

#include <algorithm>

#include "io/text_lines.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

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

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Of a lower-case word: three letters in a row, in any script.
bool is_prose(std::string_view word) {
  const auto is_letter = [](char c, bool /*unused*/) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; };
  return std::search_n(word.begin(), word.end(), 3, true, is_letter) != word.end();
}

bool is_missing_number(std::string_view word) { return word == "nan" || word == "inf" || word == "-inf"; }

// 2024-05-01
bool is_date(std::string_view word) {
  return word.size() >= 10 && word[4] == '-' && word[7] == '-' && parse_int(word.substr(0, 4)) >= 1900;
}

}  // namespace

void Columns::for_each_row(const std::string& name, std::string_view text, const LineVisitor& visit,
                           const std::function<bool(std::string_view)>& is_row) {
  bool has_rows = false, has_header_row = false;
  // numpy.savetxt writes its header as a comment. Only the next row shows whether a comment or title is a header.
  std::string_view remark;
  const auto note = [&](const Line& line) {
    const std::vector<std::string> words = split_words(lowercase(line.text));
    if (std::ranges::all_of(names_, [&](const std::string& one) { return std::ranges::count(words, one) == 1; }))
      remark = line.text;
  };
  const auto sort_line = [&](const Line& line) {
    if (!has_words(line.text)) return;
    if (take_header(line.text)) {
      has_header_row = true;
      return;
    }
    const bool is_claimed = !has_header_row && is_row && is_row(line.text);
    if (!has_rows && !has_header_row && !is_claimed && is_title(line.text)) return note(line);
    if (!remark.empty() && !has_header_row && !is_claimed) take_header(remark, line.text);
    remark = {};
    has_rows = true;
    visit(line);
  };
  for_each_line(name, text, sort_line, note);
}

// Given the next row, the two must have as many cells.
bool Columns::take_header(std::string_view line, std::string_view next_row) {
  if (starts_like_a_number(line)) return false;
  for (const char separator : {';', ',', '\t', '|', ':', ' '}) {
    const std::vector<std::string> cells = split_cells(lowercase(line), separator);
    std::vector<std::size_t> positions;
    for (const std::string& name : names_) {
      const auto found = std::find(cells.begin(), cells.end(), name);
      if (found != cells.end()) positions.push_back(static_cast<std::size_t>(found - cells.begin()));
    }
    if (positions.size() != names_.size()) continue;
    // A title may name the columns in passing: "Shapes as M N K".
    if (next_row.empty() ? separator == ' ' && cells.size() != names_.size()
                         : cells.size() != split_cells(next_row, separator).size())
      continue;
    positions_ = positions;
    header_ = cells;
    separator_ = cells.size() == names_.size() ? ' ' : separator;
    return true;
  }
  return false;
}

// Nothing that could be a mistyped row or header is a title: that must be read or refused, never skipped.
bool Columns::is_title(std::string_view line) const {
  std::string plain = lowercase(line);
  std::ranges::replace_if(
      plain, [](char c) { return std::string_view("()[]{}=").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string> words = split_words(plain);
  const auto count = [&](const auto& test) { return static_cast<std::size_t>(std::ranges::count_if(words, test)); };
  const auto is_number = [](const std::string& word) { return parse_real(word) || is_missing_number(word); };
  const auto is_name = [&](const std::string& word) { return std::ranges::count(names_, word) > 0; };
  const std::size_t columns = names_.size(), numbers = count(is_number);
  if (words.size() == columns && std::max(numbers, count(is_name)) + 1 >= columns) return false;
  if (count(is_date) > 0) return true;
  if (numbers >= std::min<std::size_t>(columns, 4)) return false;
  if (words.size() > 1 && is_number(words[0]) && is_number(words[1])) return false;
  if (count([&](const std::string& word) { return is_prose(word) && !is_number(word); }) > 0) return true;
  // A label such as "H2O-64", or a rule.
  return numbers < std::max<std::size_t>(words.size(), 1) && !starts_like_a_number(plain) &&
         (words.size() < columns || std::ranges::none_of(plain, is_digit));
}

std::vector<int> Columns::read(std::string_view line) const {
  const std::vector<std::string> cells = split_cells(line, separator_);
  const std::size_t width = has_header() ? header_.size() : names_.size();
  std::vector<int> values;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const std::size_t position = has_header() ? positions_[index] : index;
    if (position >= cells.size() || (separator_ == ' ' && cells.size() != width)) {
      std::string wanted;
      for (const std::string& name : has_header() ? header_ : names_) wanted += (wanted.empty() ? "" : " ") + name;
      refuse("expected the {} numbers '{}', but found {} in '{}'{}", width, excerpt(wanted), cells.size(),
             excerpt(line), cells.size() > width ? "; more columns need a header row that names these" : "");
    }
    const std::optional<int> value = parse_whole(cells[position]);
    if (!value) {
      refuse("{} is '{}', which {}", names_[index], excerpt(cells[position]),
             cells[position].ends_with(".000") ? "may mean thousands or decimals; write it without the point"
                                               : "is not a whole number of 32 bits");
    }
    values.push_back(*value);
  }
  return values;
}

std::string Columns::cell(std::string_view line, std::string_view name) const {
  const std::vector<std::string> cells = split_cells(line, separator_);
  const auto position = static_cast<std::size_t>(std::find(header_.begin(), header_.end(), name) - header_.begin());
  return position < std::min(header_.size(), cells.size()) ? cells[position] : "";
}

bool starts_like_a_number(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t,;:|\"'+-=*.");
  return first != std::string_view::npos && is_digit(line[first]);
}

}  // namespace xs

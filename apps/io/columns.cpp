#include "io/columns.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "io/text_lines.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs {
namespace {

using Words = std::vector<std::string>;

Words cells_of(std::string_view line, char separator) {
  return separator == ' ' ? split_words(line) : split_cells(line, {separator});
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_like_a_number(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t,;:|\"'+-=*.");
  return first != std::string_view::npos && is_digit(line[first]);
}

// Whether a lower-case word has three letters in a row, in any script.
bool is_prose(std::string_view word) {
  const auto is_letter = [](char c, bool /*unused*/) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; };
  return std::search_n(word.begin(), word.end(), 3, true, is_letter) != word.end();
}

// Also what NumPy, pandas, R and databases write for a missing number.
bool is_number(const std::string& word) {
  constexpr std::array kMissing = {"nan", "-nan", "inf", "-inf", "none", "null", "nil", "na", "n/a", "<na>", "missing"};
  return parse_real(word) || std::ranges::count(kMissing, word) > 0;
}

// 2024-05-01
bool is_date(std::string_view word) {
  return word.size() >= 10 && word[4] == '-' && word[7] == '-' && parse_int(word.substr(0, 4)) >= 1900;
}

// In lower case, and without another language's comment sign or a label: "% Columns: K N M" gives "k n m".
std::string without_label(std::string_view line) {
  std::string text = lowercase(line);
  text.erase(0, text.find_first_not_of("%/! "));
  for (const std::string_view label : {"columns: ", "cols: ", "fields: ", "header: ", "format: "}) {
    if (text.starts_with(label)) text.erase(0, label.size());
  }
  return text;
}

// Splits at all punctuation and at x, to find the names in "[k, n, m]" and "KxNxM" too.
Words bare_words(std::string_view remark) {
  std::string text = lowercase(remark);
  std::ranges::replace_if(
      text, [](char c) { return c == 'x' || ((c & 0x80) == 0 && !is_digit(c) && (c < 'a' || c > 'z')); }, ' ');
  return split_words(text);
}

}  // namespace

void Columns::for_each_row(const std::string& name, std::string_view text, const LineVisitor& visit,
                           const std::function<bool(std::string_view)>& is_row) {
  bool has_rows = false, has_header_row = false;
  // The last comment or title that names all the columns. numpy.savetxt writes its header as a comment, and only the
  // next row shows whether it is one.
  std::string_view remark;
  const auto note = [&](const Line& line) {
    const Words words = bare_words(line.text);
    if (std::ranges::all_of(names_, [&](const std::string& one) { return std::ranges::count(words, one) > 0; }))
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
    if (!remark.empty() && !has_header_row && (is_claimed || !take_header(remark, line.text)))
      refuse_other_order(remark);
    remark = {};
    has_rows = true;
    visit(line);
  };
  for_each_line(name, text, sort_line, note);
}

// Returns whether `line` is a header. If `next_row` is given, the two must have the same number of cells.
bool Columns::take_header(std::string_view line, std::string_view next_row) {
  if (starts_like_a_number(line)) return false;
  for (const char separator : {';', ',', '\t', '|', ':', ' '}) {
    const std::vector<std::string> cells = cells_of(without_label(line), separator);
    std::vector<std::size_t> positions;
    for (const std::string& name : names_) {
      const auto found = std::find(cells.begin(), cells.end(), name);
      if (found != cells.end() && (next_row.empty() || std::ranges::count(cells, name) == 1))
        positions.push_back(static_cast<std::size_t>(found - cells.begin()));
    }
    if (positions.size() != names_.size()) continue;
    // A title may name the columns in passing: "Shapes as M N K".
    if (next_row.empty() ? separator == ' ' && cells.size() != names_.size()
                         : cells.size() != cells_of(next_row, separator).size())
      continue;
    positions_ = positions;
    header_ = cells;
    separator_ = cells.size() == names_.size() ? ' ' : separator;
    return true;
  }
  return false;
}

// A remark such as "sorted by k, n, m" may or may not give the order of the columns, so it is not guessed at.
void Columns::refuse_other_order(std::string_view remark) const {
  const auto only_names = [&](Words words) {
    std::erase_if(words, [&](const std::string& word) { return std::ranges::count(names_, word) == 0; });
    return words;
  };
  const Words order = has_header() ? only_names(header_) : names_;
  Words words = bare_words(remark);
  // If a name occurs twice, as in "C(m,n) += A(m,k) B(k,n)", only names that stand side by side count.
  if (only_names(words).size() == order.size()) words = only_names(words);
  for (auto first = words.begin(); words.end() - first >= std::ssize(order); ++first) {
    if (std::is_permutation(order.begin(), order.end(), first) && !std::equal(order.begin(), order.end(), first)) {
      refuse(
          "the remark '{}' names the columns in another order than '{}'; put a header row with only their names above "
          "the numbers, or remove the remark",
          excerpt(remark), joined(order, " "));
    }
  }
}

// A line that could be a mistyped row or header is no title: it must be read or refused, never skipped.
bool Columns::is_title(std::string_view line) const {
  std::string plain = lowercase(line);
  std::ranges::replace_if(
      plain, [](char c) { return std::string_view("()[]{}=").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string> words = split_words(plain);
  const auto count = [&](const auto& test) { return static_cast<std::size_t>(std::ranges::count_if(words, test)); };
  const auto is_name = [&](const std::string& word) { return std::ranges::count(names_, word) > 0; };
  const std::size_t columns = names_.size(), numbers = count(is_number);
  // A row or header with one wrong cell.
  if (words.size() == columns && std::max(numbers, count(is_name)) + 1 >= columns) return false;
  // A row with the same placeholder in several cells, such as "23 TBD TBD".
  std::set<std::string> others(words.begin(), words.end());
  std::erase_if(others, is_number);
  if (words.size() == columns && numbers > 0 && others.size() == 1) return false;
  if (count(is_date) > 0) return true;
  // Too many numbers for a title, or two at the start.
  if (numbers >= std::min<std::size_t>(columns, 4)) return false;
  if (words.size() > 1 && is_number(words[0]) && is_number(words[1])) return false;
  if (count([&](const std::string& word) { return is_prose(word) && !is_number(word); }) > 0) return true;
  // What is left is a title if it is a short label such as "H2O-64", or a line of dashes.
  return numbers < std::max<std::size_t>(words.size(), 1) && !starts_like_a_number(plain) &&
         (words.size() < columns || std::ranges::none_of(plain, is_digit));
}

std::vector<int> Columns::read(std::string_view line) const {
  const std::vector<std::string> cells = cells_of(line, separator_);
  const std::size_t width = has_header() ? header_.size() : names_.size();
  std::vector<int> values;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const std::size_t position = has_header() ? positions_[index] : index;
    if (position >= cells.size() || (separator_ == ' ' && cells.size() != width)) {
      const std::string wanted = joined(has_header() ? header_ : names_, " ");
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
  const std::vector<std::string> cells = cells_of(line, separator_);
  const auto position = static_cast<std::size_t>(std::find(header_.begin(), header_.end(), name) - header_.begin());
  return position < std::min(header_.size(), cells.size()) ? cells[position] : "";
}

}  // namespace xs

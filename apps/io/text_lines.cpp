#include "io/text_lines.hpp"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <limits>

#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs {
namespace {

// These errors begin with '#', so the row would be lost as a comment.
void refuse_spreadsheet_error(std::string_view line) {
  for (const std::string_view error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (line.starts_with(error)) refuse("the first cell is a spreadsheet's error, {}", error);
  }
}

template <class Separator>
std::vector<std::string> tokens_of(std::string_view text, const Separator& separator) {
  std::vector<std::string> tokens;
  for (const std::string& token : boost::tokenizer<Separator, std::string_view::const_iterator>(text, separator))
    tokens.emplace_back(trimmed(token));
  return tokens;
}

}  // namespace

void for_each_line(const std::string& name, std::string_view text, const LineVisitor& visit,
                   const LineVisitor& visit_comment) {
  check_text(name, text);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view rest = text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  for (int number = 1; !rest.empty(); ++number) {
    const auto end = static_cast<std::size_t>(
        std::find_if(rest.begin(), rest.end(), [](char c) { return c == '\r' || c == '\n'; }) - rest.begin());
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
    const std::string_view content = trimmed(line.substr(0, line.find('#')));
    try {
      constexpr std::size_t kLongestLine = std::size_t{4} << 20U;
      if (content.size() > kLongestLine) refuse("the line is longer than {}", describe_bytes(kLongestLine));
      refuse_spreadsheet_error(line);
      if (!content.empty()) {
        visit({number, content});
      } else if (const std::size_t start = line.find_first_not_of("# \t");
                 visit_comment && start != std::string_view::npos && line.size() <= kLongestLine) {
        visit_comment({number, trimmed(line.substr(start))});
      }
    } catch (const UsageError& error) {
      refuse("{}:{}: {}", name, number, error.what());
    }
  }
}

std::vector<std::string> split_words(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string plain(text);
  for (std::size_t at = 0; (at = plain.find(kNoBreakSpace, at)) != std::string::npos;) plain[at] = plain[at + 1] = ' ';
  return tokens_of(plain, boost::char_separator<char>(" \t,;:|\"'"));
}

std::vector<std::string> split_cells(std::string_view row, const std::string& separators) {
  return tokens_of(row, boost::escaped_list_separator<char>(/*escape=*/"", separators, "\""));
}

bool has_words(std::string_view text) {
  // Most lines begin with a digit, which saves splitting them.
  return (!text.empty() && text.front() >= '0' && text.front() <= '9') || !split_words(text).empty();
}

std::optional<int> parse_whole(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  if (const std::optional<int> plain = parse_int(word)) return plain;
  if (word.ends_with(".000") || word.find(',') != std::string_view::npos) return std::nullopt;
  const std::optional<double> real = parse_real(word);
  if (!real || std::abs(*real) > std::numeric_limits<int>::max() || *real != std::trunc(*real)) return std::nullopt;
  return static_cast<int>(*real);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return shown + (text.size() > kLongest ? "..." : "");
}

}  // namespace xs

// Lists as people save them: any line ending, a BOM, comments, quotes and the usual separators.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xs {

struct Line {
  int number = 0;
  std::string_view text;  // trimmed, without a comment, and never empty
};

using LineVisitor = std::function<void(const Line&)>;

// Calls `visit` for each line with content, and `visit_comment` for each that holds only a comment. A UsageError from
// either gets "name:line: " in front.
void for_each_line(const std::string& name, std::string_view text, const LineVisitor& visit,
                   const LineVisitor& visit_comment = {});

// Splits at blanks, commas, semicolons, colons, bars and quotes. No word is empty.
std::vector<std::string> split_words(std::string_view text);
// Splits a row as in CSV: a cell may be empty or hold blanks, and in double quotes it may hold a separator.
std::vector<std::string> split_cells(std::string_view row, const std::string& separators);
bool has_words(std::string_view text);

// A whole number, also written "+5", "5.0" and "5.000000e+00", as spreadsheets and NumPy write them. Not "5.000", which
// may group thousands.
std::optional<int> parse_whole(std::string_view word);

// For a message: shortened, and without control characters.
std::string excerpt(std::string_view text);

}  // namespace xs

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

// A UsageError from `visit` gets "name:line: " in front. `visit_comment` gets the lines that are all comment.
void for_each_line(const std::string& name, std::string_view text, const LineVisitor& visit,
                   const LineVisitor& visit_comment = {});

// Split at blanks, commas, semicolons, colons and bars. Quotes are dropped.
std::vector<std::string> split_words(std::string_view text);
bool has_words(std::string_view text);

// Also "+5", "5.0" and "5.000000e+00", as spreadsheets and NumPy write them. Not "5.000", which may group thousands.
std::optional<int> parse_whole(std::string_view word);

// For a message: shortened, and without control characters.
std::string excerpt(std::string_view text);

}  // namespace xs

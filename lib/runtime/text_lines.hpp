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

// A UsageError from `visit` gets "name:line: " in front.
void for_each_line(const std::string& name, std::string_view text, const std::function<void(const Line&)>& visit);

// Split at blanks, commas, semicolons, colons and bars. Quotes are dropped.
std::vector<std::string> split_words(std::string_view text);

// Also "+5" and "5.0", as spreadsheets write them.
std::optional<int> parse_whole(std::string_view word);

// For a message: shortened, and without control characters.
std::string excerpt(std::string_view text);

}  // namespace xs

// Lists as people save them: any line ending, a BOM, gzip, comments, quotes and the usual separators.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xs::apps {

// The whole file, unzipped and without a BOM. "-" is standard input.
std::string read_text(const std::string& path);

struct Line {
  int number = 0;
  std::string_view text;  // trimmed, without a comment, and never empty
};

// A UsageError from `visit` gets "path:line: " in front.
void for_each_line(const std::string& path, const std::function<void(const Line&)>& visit);

// Split at blanks, commas, semicolons, colons and bars. Quotes are dropped.
std::vector<std::string> split_words(std::string_view text);

// Also "+5" and "5.0", as spreadsheets write them.
std::optional<int> parse_whole(std::string_view word);

// For a message: shortened, and without control characters.
std::string excerpt(std::string_view text);

}  // namespace xs::apps

#include "io/shapes.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "io/columns.hpp"
#include "io/dbcsr_parameters.hpp"
#include "io/text_file.hpp"
#include "io/text_lines.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

constexpr std::size_t kMaxShapes = 100000;

// Whether the line holds something like "3x2". Such a line is a row, perhaps a mistyped one, and never a title.
bool mentions_shape(std::string_view line) {
  const std::string plain = with_plain_crosses(line);
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  for (std::size_t at = 1; at + 1 < plain.size(); ++at) {
    // Upstream's devices have names such as "H100 [0x2330]".
    const bool is_hexadecimal = plain[at - 1] == '0' && at > 1 && plain[at - 2] == '[';
    if (plain[at] == 'x' && is_digit(plain[at - 1]) && is_digit(plain[at + 1]) && !is_hexadecimal) return true;
  }
  return false;
}

// Upstream's numbered sets of triplets. An entry gives the earlier set that it extends, or -1, and its own groups.
std::string groups_of_set(int number) {
  constexpr std::array<std::pair<int, const char*>, 11> kSets = {
      {{-1, "23, 6, 14 16 29, 5 16 13 24 26, 9 16 22, 32, 64, 78, 16 29 55"},
       {-1, "23, 6, 14 16 29, 5 32 13 24 26, 9 32 22, 32, 64, 78, 16 29 55"},
       {1, "12"},
       {2, "14 32 29, 32 29 55"},
       {3, "13 26 28 32 45"},
       {4, "7 13 25 32"},
       {3, "4 5 7 9 13 25 26 28 32 45"},
       {6, "4 10"},
       {7, "4 10 15"},
       {8, "6 7 8"},
       {9, "13 14 25 26 32"}}};
  if (number < 0 || number >= static_cast<int>(kSets.size()))
    refuse("the sets of triplets are numbered from 0 to {}", kSets.size() - 1);
  const auto [base, groups] = kSets.at(static_cast<std::size_t>(number));
  return base < 0 ? groups : groups_of_set(base) + ", " + groups;
}

}  // namespace

std::string with_plain_crosses(std::string_view text) {
  constexpr std::string_view kTimes = "\xC3\x97";
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_times = text.substr(at).starts_with(kTimes);
    if (is_times || text[at] == 'x' || text[at] == 'X' || text[at] == '*') {
      plain.erase(plain.find_last_not_of(" \t") + 1) += 'x';
      at += is_times ? kTimes.size() - 1 : 0;
    } else if (!plain.ends_with('x') || (text[at] != ' ' && text[at] != '\t')) {
      plain += text[at];
    }
  }
  return plain;
}

Shape checked(Shape shape) {
  const auto [least, most] = std::minmax({shape.m, shape.n, shape.k});
  if (least < 1 || most > smm::kLargestExtent) {
    refuse("bad shape '{}': every extent must be from 1 to {}", describe(shape), smm::kLargestExtent);
  }
  return shape;
}

Shape parse_shape(std::string_view text) {
  const std::string plain = with_plain_crosses(trimmed(text));
  const std::vector<std::string> parts = split_cells(plain, "x");
  if (parts.size() != 3 || !std::all_of(parts.begin(), parts.end(), parse_int)) {
    refuse("bad shape '{}': expected MxNxK, such as 23x23x23", excerpt(text));
  }
  return checked({*parse_int(parts[0]), *parse_int(parts[1]), *parse_int(parts[2])});
}

std::vector<Shape> parse_shapes(std::string_view text) {
  std::vector<Shape> shapes;
  for (const std::string& word : split_words(with_plain_crosses(text))) shapes.push_back(parse_shape(word));
  if (shapes.empty()) shapes.push_back(parse_shape(text));
  return shapes;
}

std::vector<Shape> read_shapes(const std::string& path) {
  std::vector<Shape> shapes;
  std::set<Shape> seen;
  Columns columns({"m", "n", "k"});
  bool has_floats = false;
  const auto add = [&](Shape shape) {
    if (seen.insert(shape).second) shapes.push_back(shape);
    if (shapes.size() > kMaxShapes) refuse("more than {} shapes", kMaxShapes);
  };
  const auto add_row = [&](const Line& line) {
    has_floats = has_floats || parse_whole(columns.cell(line.text, "typeid")) == 1;
    std::vector<Shape> found;
    if (!columns.has_other_columns() && with_plain_crosses(line.text).find('x') != std::string::npos) {
      found = parse_shapes(line.text);
    } else {
      const std::vector<int> extents = columns.read(line.text);
      found = {checked({extents[0], extents[1], extents[2]})};
    }
    std::ranges::for_each(found, add);
  };
  if (const std::string text = read_text(path); is_dbcsr_parameters(path, text)) {
    for_each_dbcsr_shape(path, text, add);
  } else {
    columns.for_each_row(path, text, add_row, mentions_shape);
  }
  if (has_floats) warn_once(formatted("{}: TYPEID is not read; --type sets the type of all shapes", path));
  if (shapes.empty()) refuse("{}: there is no shape in it; write one such as 23x23x23 on each line", path);
  return shapes;
}

std::vector<Shape> expand_triplets(std::string_view specification) {
  std::set<Shape> shapes;
  // Quotes that reach us from a job script must not join the groups.
  std::string unquoted(specification);
  std::erase(unquoted, '"');
  for (const std::string& group : split_cells(unquoted, ",;")) {
    if (const std::string word = lowercase(group); word.starts_with("set")) {
      const std::vector<Shape> set = expand_triplets(groups_of_set(parse_int(trimmed(word.substr(3))).value_or(-1)));
      shapes.insert(set.begin(), set.end());
      continue;
    }
    std::set<int> sizes;
    for (const std::string& word : split_words(group)) {
      const std::optional<int> size = parse_int(word);
      if (!size || *size == 0)
        refuse("bad triplets '{}': '{}' is not a block size (a numbered set is written set0)", excerpt(specification),
               excerpt(word));
      sizes.insert(checked({*size, *size, *size}).m);
    }
    for (const int m : sizes) {
      for (const int n : sizes) {
        for (const int k : sizes) shapes.insert({m, n, k});
        if (shapes.size() > kMaxShapes) refuse("the triplets give more than {} shapes", kMaxShapes);
      }
    }
  }
  if (shapes.empty())
    refuse("bad triplets '{}': expected groups of sizes, such as \"5 13, 23\"", excerpt(specification));
  return {shapes.begin(), shapes.end()};
}

std::vector<Shape> shapes_of_blocks(std::string_view sizes) {
  const std::vector<std::string> words = split_words(sizes);
  const auto bad =
      std::ranges::find_if(words, [](const std::string& word) { return parse_int(word).value_or(0) <= 0; });
  if (words.empty() || bad != words.end())
    refuse("--blocks takes block sizes such as 5,13,23, not '{}'", excerpt(words.empty() ? sizes : *bad));
  return expand_triplets(joined(words, " "));
}

}  // namespace xs::apps

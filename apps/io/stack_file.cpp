#include <algorithm>
#include <filesystem>
#include <map>

#include "io/columns.hpp"
#include "io/shapes.hpp"
#include "io/stack.hpp"
#include "io/text_file.hpp"
#include "io/text_lines.hpp"
#include "smm/multiply_mixed.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

int zero_based(const char* array, int offset, long elements) {
  if (offset < 1) refuse("the offset of {} is {}, but offsets count from 1", array, offset);
  if (offset - 1 + elements > kLongestArray) {
    refuse("the offset of {} is {}, which puts the block past the limit of {} elements", array, offset, kLongestArray);
  }
  return offset - 1;
}

// Checks that any two C-blocks are identical or do not overlap.
class BlocksOfC {
 public:
  void add(const Product& product, int line) {
    const int end = product.c + product.m * product.n;
    const auto next = blocks_.lower_bound(product.c);
    if (next != blocks_.end() && next->first == product.c && next->second.end == end) return;
    if (next != blocks_.end() && next->first < end) overlap(next->second);
    if (next != blocks_.begin() && std::prev(next)->second.end > product.c) overlap(std::prev(next)->second);
    blocks_.emplace_hint(next, product.c, Block{end, line});
  }

 private:
  struct Block {
    int end, line;
  };

  [[noreturn]] static void overlap(const Block& other) {
    refuse("this C-block overlaps the different one of line {}", other.line);
  }

  std::map<int, Block> blocks_;
};

// Counting rows is much quicker than parsing them, so a huge file is refused early.
void refuse_too_many_rows(const std::string& path, std::string_view text) {
  constexpr std::size_t kShortestRow = 12;
  if (text.size() / kShortestRow < smm::kLongestMixedStack) return;
  long rows = 0;
  for_each_line(path, text, [&](const Line& line) {
    const bool is_row = line.text.front() >= '1' && line.text.front() <= '9';
    if (is_row && ++rows > smm::kLongestMixedStack) refuse("more than {} products", smm::kLongestMixedStack);
  });
}

}  // namespace

std::optional<Shape> Stack::shape() const {
  const auto shape_of = [](const Product& product) { return Shape{product.m, product.n, product.k}; };
  const Shape first = shape_of(products.front());
  const bool is_uniform =
      std::all_of(products.begin(), products.end(), [&](const Product& p) { return shape_of(p) == first; });
  return is_uniform ? std::optional(first) : std::nullopt;
}

long Stack::longest_array() const {
  int longest = 0;
  for (const Product& p : products) longest = std::max({longest, p.a + p.m * p.k, p.b + p.k * p.n, p.c + p.m * p.n});
  return longest;
}

Stack read_stack(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored) && smm::parse_problem(ElementType::real8, path))
    refuse("{}: no such file; shapes go before --stack", path);
  Stack stack{std::filesystem::path(path).filename(), {}};
  Columns columns({"m", "n", "k", "a", "b", "c"});
  BlocksOfC blocks;
  const std::string text = read_text(path);
  refuse_too_many_rows(path, text);
  columns.for_each_row(path, text, [&](const Line& line) {
    const std::vector<int> field = columns.read(line.text);
    if (std::min({field[0], field[1], field[2]}) == 0) return;
    const auto [m, n, k] = checked({field[0], field[1], field[2]});
    stack.products.push_back({m, n, k, zero_based("A", field[3], long{m} * k), zero_based("B", field[4], long{k} * n),
                              zero_based("C", field[5], long{m} * n)});
    blocks.add(stack.products.back(), line.number);
    if (stack.products.size() > smm::kLongestMixedStack) refuse("more than {} products", smm::kLongestMixedStack);
  });
  if (stack.products.empty()) refuse("{}:1: there is no product in it; a line is 'm n k a b c'", path);
  return stack;
}

}  // namespace xs::apps

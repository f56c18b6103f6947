#include "xssmm/positional.hpp"

#include <algorithm>

#include "io/shapes.hpp"
#include "io/text_file.hpp"
#include "io/text_lines.hpp"
#include "smm/mixed_stack.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

bool is_number(const std::string& word) { return parse_int(word).has_value(); }

bool is_shape(const std::string& word) {
  return word.front() >= '0' && word.front() <= '9' &&
         (word.find_first_of("xX*") != std::string::npos || word.find("\xC3\x97") != std::string::npos);
}

int number_in(const std::string& word) {
  const std::optional<int> number = parse_int(word);
  if (!number) refuse("'{}' is no number; the positional form is REPEATS SIZE MxNxK [C A B]", excerpt(word));
  if (*number < 0) refuse("the positional form takes no negative number, such as {}", word);
  return *number;
}

// The shortest stack that takes so many bytes, with as many blocks as scattered_stack() gives it.
int size_for_bytes(const std::string& word, const PositionalForm& form, ElementType type) {
  const std::optional<std::size_t> bytes = parse_bytes(word);
  if (!bytes) refuse("'{}' is no size: give a number of products, or bytes such as 1M", excerpt(word));
  const auto falls_short = [&](int size) {
    const BlockCounts blocks = form.counts.for_size(size);
    const double elements = form.shape.k * (1.0 * form.shape.m * blocks.a + 1.0 * form.shape.n * blocks.b);
    return elements * static_cast<double>(size_of(type)) + 3.0 * sizeof(int) * size < static_cast<double>(*bytes);
  };
  int least = 1;
  for (int most = smm::kLongestMixedStack + 1; least < most;) {
    const int middle = least + (most - least) / 2;
    falls_short(middle) ? least = middle + 1 : most = middle;
  }
  if (least > smm::kLongestMixedStack) refuse("{} needs more than {} products", word, smm::kLongestMixedStack);
  return least;
}

}  // namespace

std::optional<PositionalForm> parse_positional_form(const std::vector<std::string>& words, ElementType type) {
  if (words.empty() || std::ranges::any_of(words, &std::string::empty)) return std::nullopt;
  const bool begins_with_shape = words.size() > 1 && is_shape(words[0]) && is_number(words[1]);
  if (!begins_with_shape && !is_number(words[0])) return std::nullopt;

  std::size_t at = 0;
  const auto next_word = [&] { return at < words.size() ? words[at++] : "0"; };
  const auto next_or = [&](int otherwise) {
    const int number = number_in(next_word());
    return number > 0 ? number : otherwise;
  };
  PositionalForm form{};
  form.repeats = begins_with_shape ? 0 : next_or(0);
  const std::string size = begins_with_shape ? "0" : next_word();
  if (at < words.size() && is_shape(words[at])) {
    form.shape = parse_shape(next_word());
  } else {
    const int m = next_or(23), n = next_or(m), k = next_or(m);
    form.shape = checked({m, n, k});
  }
  form.counts = {next_or(0), next_or(0), next_or(0)};
  if (at < words.size()) refuse("the positional form ends before '{}'", excerpt(words[at]));
  form.size = is_number(size) ? number_in(size) : size_for_bytes(size, form, type);
  return form;
}

std::vector<PositionalForm> read_positional_forms(const std::string& path, ElementType type) {
  constexpr std::size_t kMostLines = 100000;
  const std::string text = read_text(path);
  bool has_the_form = false;
  for_each_line(path, text, [&](const Line& line) {
    if (has_the_form || line.text.size() > 200) return;
    const std::vector<std::string> words = split_words(line.text);
    const auto shape = std::ranges::find_if(words, is_shape);
    has_the_form = shape != words.end() && words.size() > 1 && is_number(words[shape == words.begin() ? 1 : 0]) &&
                   std::ranges::count(lowercase(*shape), 'x') == 2;
  });
  std::vector<PositionalForm> forms;
  if (!has_the_form) return forms;
  for_each_line(path, text, [&](const Line& line) {
    const std::vector<std::string> words = split_words(line.text);
    const bool is_title =
        forms.empty() && std::ranges::none_of(words, is_shape) && !words.empty() && !is_number(words[0]);
    if (words.empty() || is_title) return;
    if (const auto form = parse_positional_form(words, type)) {
      forms.push_back(*form);
    } else {
      for (const Shape shape : parse_shapes(line.text)) forms.push_back({shape});
    }
    if (forms.size() > kMostLines) refuse("more than {} shapes", kMostLines);
  });
  return forms;
}

}  // namespace xs::apps

// Just enough reading of OpenCL C to find names and function heads in users' text, and to edit it.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace xs::user_kernels {

// The positions of the parentheses that follow a function's name.
struct Head {
  std::size_t open = 0;
  std::size_t close = 0;
};

// The tokens of a text: words, literals and single punctuation marks. Nothing is preprocessed. The text must outlive
// it.
class SourceText {
 public:
  explicit SourceText(std::string_view text);

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  // Empty outside the text, so `at - 1` and `at + 1` are safe.
  std::string_view operator[](std::size_t at) const { return at < size() ? tokens_[at] : std::string_view(); }
  [[nodiscard]] bool matches(std::size_t at, std::initializer_list<std::string_view> sequence) const;
  [[nodiscard]] bool mentions(std::initializer_list<std::string_view> words) const;
  // The position of the parenthesis that closes the one at `open`, or size().
  [[nodiscard]] std::size_t closing(std::size_t open) const;
  // The definitions of a function, and its prototypes if it returns void.
  [[nodiscard]] std::vector<Head> heads_of(std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> macros() const;

  // Edits leave all lines where they are, so that the compiler's messages fit the original.
  void replace(std::size_t at, std::string text) { replacements_[at] = std::move(text); }
  void erase(std::size_t at, std::size_t count);
  void insert_before(std::size_t at, const std::string& text) { insertions_[at] += text; }
  [[nodiscard]] std::string edited() const;

 private:
  std::string_view text_;
  std::vector<std::string_view> tokens_;
  std::map<std::size_t, std::string> replacements_;
  std::map<std::size_t, std::string> insertions_;
};

bool is_identifier(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);

}  // namespace xs::user_kernels

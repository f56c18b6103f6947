#include "user_kernels/source_text.hpp"

#include <algorithm>

namespace xs::user_kernels {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) { return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// The length of the white space or comment at the start of `rest`, or 0.
std::size_t length_of_gap(std::string_view rest) {
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  return std::min(rest.find_first_not_of(" \t\r\n\f\v\\"), rest.size());
}

std::size_t length_of_token(std::string_view rest) {
  const char first = rest.front();
  std::size_t length = 1;
  if (first == '"' || first == '\'') {
    while (length < rest.size() && rest[length] != first && rest[length] != '\n')
      length += rest[length] == '\\' ? 2 : 1;
    return std::min(length + 1, rest.size());
  }
  while (is_in_word(first) && length < rest.size() && is_in_word(rest[length])) ++length;
  return length;
}

}  // namespace

SourceText::SourceText(std::string_view text) : text_(without_byte_order_mark(text)) {
  for (std::string_view rest = text_; !rest.empty();) {
    const std::size_t gap = length_of_gap(rest);
    if (gap == 0) tokens_.push_back(rest.substr(0, length_of_token(rest)));
    rest.remove_prefix(gap > 0 ? gap : tokens_.back().size());
  }
}

bool SourceText::matches(std::size_t at, std::initializer_list<std::string_view> sequence) const {
  for (const std::string_view token : sequence) {
    if ((*this)[at++] != token) return false;
  }
  return true;
}

bool SourceText::mentions(std::initializer_list<std::string_view> words) const {
  return std::find_first_of(tokens_.begin(), tokens_.end(), words.begin(), words.end()) != tokens_.end();
}

std::size_t SourceText::closing(std::size_t open) const {
  int depth = 0;
  for (std::size_t at = open; at < size(); ++at) {
    if (tokens_[at] == "(") ++depth;
    if (tokens_[at] == ")" && --depth == 0) return at;
  }
  return size();
}

std::vector<Head> SourceText::heads_of(std::string_view name) const {
  std::vector<Head> heads;
  for (std::size_t at = 0; at < size(); ++at) {
    if (!matches(at, {name, "("})) continue;
    const std::size_t close = closing(at + 1);
    if (matches(close + 1, {"{"}) || matches(at - 1, {"void"})) heads.push_back({at + 1, close});
  }
  return heads;
}

std::vector<std::string_view> SourceText::macros() const {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; at + 2 < size(); ++at) {
    if (matches(at, {"#", "define"})) names.push_back(tokens_[at + 2]);
  }
  return names;
}

void SourceText::erase(std::size_t at, std::size_t count) {
  for (std::size_t done = 0; done < count; ++done) replace(at + done, "");
}

std::string SourceText::edited() const {
  std::string result;
  const char* copied = text_.data();
  for (std::size_t at = 0; at < size(); ++at) {
    result.append(copied, tokens_[at].data());
    if (const auto insertion = insertions_.find(at); insertion != insertions_.end()) result += insertion->second;
    const auto replacement = replacements_.find(at);
    result += replacement != replacements_.end() ? std::string_view(replacement->second) : tokens_[at];
    copied = tokens_[at].data() + tokens_[at].size();
  }
  return result.append(copied, text_.data() + text_.size());
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::all_of(text.begin(), text.end(), is_in_word);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

}  // namespace xs::user_kernels

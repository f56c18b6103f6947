#include "common/text_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "common/usage_error.hpp"
#include "runtime/text.hpp"

namespace xs::apps {

std::string read_text(const std::string& path) {
  constexpr std::size_t kLargestFile = std::size_t{512} << 20U;
  // zlib passes plain files through.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!file) refuse("{}: {}", path, std::strerror(errno));
  std::string text;
  std::array<char, 65536> chunk{};
  for (int count = 0; (count = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), static_cast<std::size_t>(count));
    if (std::memchr(chunk.data(), '\0', static_cast<std::size_t>(count)) != nullptr) {
      refuse("{}: this is a binary or UTF-16 file; save it as UTF-8 text", path);
    }
    if (text.size() > kLargestFile) refuse("{}: the file is larger than {}", path, describe_bytes(kLargestFile));
  }
  int code = Z_OK;
  gzerror(file.get(), &code);
  if (code != Z_OK)
    refuse("{}: {}", path, code == Z_ERRNO ? std::strerror(errno) : "the gzip data is damaged or cut short");
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void for_each_line(const std::string& path, const std::function<void(const Line&)>& visit) {
  const std::string text = read_text(path);
  std::string_view rest = text;
  for (int number = 1; !rest.empty(); ++number) {
    const auto end = static_cast<std::size_t>(
        std::find_if(rest.begin(), rest.end(), [](char c) { return c == '\r' || c == '\n'; }) - rest.begin());
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
    const std::string_view content = trimmed(line.substr(0, line.find('#')));
    try {
      if (!content.empty()) visit({number, content});
    } catch (const UsageError& error) {
      refuse("{}:{}: {}", path, number, error.what());
    }
  }
}

std::vector<std::string> split_words(std::string_view text) {
  constexpr std::string_view kSeparators = " \t,;:|\"'";
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::vector<std::string> words(1);
  while (!text.empty()) {
    const bool is_wide_space = text.starts_with(kNoBreakSpace);
    if (!is_wide_space && kSeparators.find(text.front()) == std::string_view::npos) {
      words.back() += text.front();
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
    text.remove_prefix(is_wide_space ? kNoBreakSpace.size() : 1);
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::optional<int> parse_whole(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  // Not ".000", which may as well group thousands.
  for (const std::string_view zeros : {".0", ".00"}) {
    if (word.ends_with(zeros)) return parse_int(word.substr(0, word.size() - zeros.size()));
  }
  return parse_int(word);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return shown + (text.size() > kLongest ? "..." : "");
}

}  // namespace xs::apps

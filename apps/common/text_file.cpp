#include "common/text_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "runtime/text.hpp"
#include "runtime/usage_error.hpp"

namespace xs::apps {

std::string read_text(const std::string& path) {
  constexpr std::size_t kLargestFile = std::size_t{512} << 20U;
  // zlib passes plain files through.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!file) refuse("{}: {}", path, std::strerror(errno));
  std::string text;
  std::array<char, 65536> chunk{};
  for (;;) {
    const int count = gzread(file.get(), chunk.data(), chunk.size());
    // After each read, since newer versions of zlib forget at the next one that the data was cut short.
    int code = Z_OK;
    gzerror(file.get(), &code);
    if (code != Z_OK)
      refuse("{}: {}", path, code == Z_ERRNO ? std::strerror(errno) : "the gzip data is damaged or cut short");
    if (count <= 0) return text;
    // Doubling to the end would need twice the limit.
    if (text.size() > kLargestFile / 8 && text.capacity() < kLargestFile) text.reserve(kLargestFile + chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(count));
    if (text.size() > kLargestFile) refuse("{}: the file is larger than {}", path, describe_bytes(kLargestFile));
  }
}

}  // namespace xs::apps

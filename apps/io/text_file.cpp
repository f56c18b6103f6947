#include "io/text_file.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "cli/device_loop.hpp"
#include "io/text_lines.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {

std::string read_text(const std::string& path, std::size_t most_bytes) {
  const auto check_size = [&](std::size_t bytes) {
    if (bytes > most_bytes) refuse("{}: the file is larger than {}", path, describe_bytes(most_bytes));
  };
  struct stat status {};
  if ((path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status)) == 0 && S_ISREG(status.st_mode))
    check_size(static_cast<std::size_t>(status.st_size));
  if (device_loop().is_past_first() && (path == "-" || S_ISFIFO(status.st_mode)))
    refuse("{}: --device all reads it for each device, so it must be a plain file", path);
  // zlib passes plain files through.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!file) refuse("{}: {}", path, std::strerror(errno));
  std::string text;
  std::array<char, 65536> chunk{};
  for (;;) {
    const int count = gzread(file.get(), chunk.data(), chunk.size());
    // Checked after every read: newer versions of zlib clear the error for truncated data at the next one.
    int code = Z_OK;
    gzerror(file.get(), &code);
    if (code != Z_OK)
      refuse("{}: {}", path, code == Z_ERRNO ? std::strerror(errno) : "the gzip data is damaged or cut short");
    if (count <= 0) return text;
    const std::string_view piece(chunk.data(), static_cast<std::size_t>(count));
    check_text(path, piece);
    check_size(text.size() + piece.size());
    // Letting the string double its way up to the limit would take twice that much memory.
    if (text.size() > most_bytes / 8 && text.capacity() < most_bytes) text.reserve(most_bytes);
    text.append(piece);
  }
}

}  // namespace xs::apps

#include "runtime/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "runtime/format.hpp"
#include "runtime/settings.hpp"
#include "runtime/text.hpp"

namespace xs {
namespace {

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

// Returns errno, or 0.
int write_to(const std::filesystem::path& path, int flags, std::string_view content) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0644);
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, content) ? 0 : errno;
  return ::close(descriptor) != 0 && error == 0 ? errno : error;
}

}  // namespace

std::optional<std::string> read_file(const std::filesystem::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return std::nullopt;
  std::string content;
  std::array<char, 16384> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) content.append(chunk.data(), count);
  const int error = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  errno = error;
  if (error != 0) return std::nullopt;
  return content;
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  static std::atomic<unsigned> serial = 0;
  std::error_code absent;
  const auto kind = std::filesystem::symlink_status(path, absent).type();
  int error = 0;
  if (!absent && kind != std::filesystem::file_type::regular) {
    // A rename would replace the link, pipe or device (/dev/stdout, say) itself.
    error = write_to(path, O_CREAT | O_TRUNC, content);
  } else {
    const std::string draft = formatted("{}.{}.{}.{}.tmp", path.string(), host_name(), ::getpid(), serial++);
    error = write_to(draft, O_CREAT | O_TRUNC | O_NOFOLLOW, content);
    if (error == 0 && std::rename(draft.c_str(), path.c_str()) != 0) error = errno;
    if (error != 0) ::unlink(draft.c_str());
  }
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

std::string host_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

std::vector<std::filesystem::path> files_of_ranks(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& item :
       std::filesystem::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
    const std::string name = item.path().filename(), start = path.stem().string() + '.', end = path.extension();
    if (name.size() <= start.size() + end.size() || !name.starts_with(start) || !name.ends_with(end)) continue;
    const std::string host_and_rank = name.substr(start.size(), name.size() - start.size() - end.size());
    const std::size_t dot = host_and_rank.rfind('.');
    if (dot != std::string::npos && parse_int(host_and_rank.substr(dot + 1))) files.push_back(item.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::filesystem::path path_for_rank(const std::filesystem::path& path) {
  const std::optional<Rank>& rank = settings().rank;
  if (!rank) return path;
  return path.parent_path() /
         formatted("{}.{}.{}{}", path.stem().string(), host_name(), rank->index, path.extension().string());
}

}  // namespace xs

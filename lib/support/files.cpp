#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "support/descriptor.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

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

void check_written(const std::filesystem::path& path, int error) {
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

std::optional<std::string> read_descriptor(int descriptor, std::size_t most_bytes) {
  constexpr std::size_t kChunk = 16384;
  struct stat status {};
  if (::fstat(descriptor, &status) != 0) return std::nullopt;
  const std::size_t expected = S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;
  std::string content;
  if (expected <= most_bytes) content.reserve(expected + kChunk);
  while (std::max(expected, content.size()) <= most_bytes) {
    const std::size_t before = content.size();
    content.resize(before + kChunk);
    const ssize_t count = ::read(descriptor, content.data() + before, kChunk);
    if (count < 0 && errno != EINTR) return std::nullopt;
    content.resize(before + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (count == 0) return content;
  }
  errno = EFBIG;
  return std::nullopt;
}

std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t most_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file.is_open() ? read_descriptor(file.get(), most_bytes) : std::nullopt;
}

std::string why_unread(std::size_t most_bytes) {
  return errno == EFBIG ? formatted("the file is larger than {}", describe_bytes(most_bytes))
                        : std::generic_category().message(errno);
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  static std::atomic<unsigned> serial = 0;
  const std::string draft = formatted("{}.{}.{}.{}.tmp", path.string(), host_name(), ::getpid(), serial++);
  ::unlink(draft.c_str());
  int error = write_to(draft, O_CREAT | O_EXCL, content);
  if (error == 0 && std::rename(draft.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) ::unlink(draft.c_str());
  check_written(path, error);
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  std::error_code absent;
  const auto kind = std::filesystem::symlink_status(path, absent).type();
  if (absent || kind == std::filesystem::file_type::regular) return replace_file(path, content);
  check_written(path, write_to(path, O_CREAT | O_TRUNC, content));
}

bool make_private_folder(const std::filesystem::path& folder) {
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string host_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

}  // namespace xs

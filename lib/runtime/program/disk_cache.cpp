#include "runtime/program/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <system_error>

#include "runtime/settings.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

// A file is: the magic line, the checksum of the rest on a line, the identity, NUL, the verdict, NUL, the binary.
// It holds the whole identity, so that two programs with one hash cannot be confused.

namespace xs {
namespace {

std::string header_for(std::string_view body) { return formatted("libxstream program 1\n{}\n", fingerprint(body)); }

bool is_entry(const std::filesystem::path& file) {
  return file.filename().string().find(".program") == fingerprint("").size();
}

// The files are code that we run, so nobody else may be able to plant or change one.
bool is_trusted(const struct stat& status) {
  return (status.st_uid == ::geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// Whether the folder is group-writable only because of umask 002. One that is set-group-ID, or holds other files, is
// meant to be shared.
bool is_open_to_group_by_chance(const std::filesystem::path& folder, const struct stat& status) {
  if (status.st_uid != ::geteuid() || (status.st_mode & (S_IWOTH | S_ISGID)) != 0) return false;
  std::error_code ignored;
  return std::ranges::all_of(std::filesystem::directory_iterator(folder, ignored),
                             [](const auto& item) { return is_entry(item.path()); });
}

// The folder itself, or this user's own inside it. Empty if there is none.
std::filesystem::path prepare_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (::stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return {};
  if (!is_trusted(status) && is_open_to_group_by_chance(folder, status)) {
    ::chmod(folder.c_str(), status.st_mode & ~mode_t{S_IWGRP});
    ::stat(folder.c_str(), &status);
  }
  if (is_trusted(status)) return folder;
  std::filesystem::path own = folder / formatted(".libxstream-{}", ::geteuid());
  if (make_private_folder(own)) return own;
  warn_once(
      formatted("others can write to the kernel cache {}, so it is not used; set LIBXSTREAM_CACHE to a folder "
                "of your own",
                folder.string()));
  return {};
}

// Checks the open file and not its path: whoever can write to a parent folder could swap ours in between.
std::optional<std::string> read_entry(const std::filesystem::path& path, std::size_t most_bytes) {
  constexpr std::size_t kLargestEntry = std::size_t{256} << 20U;  // far above any program; bounds a damaged file
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || !is_trusted(status))
    return std::nullopt;
  return read_descriptor(file.get(), std::min(most_bytes, kLargestEntry));
}

}  // namespace

DiskCache::DiskCache(const std::filesystem::path& folder, std::size_t most_bytes)
    : most_bytes_(most_bytes), stored_since_count_(most_bytes / 2) {
  if (!folder.empty()) folder_ = prepare_folder(folder.has_filename() ? folder : folder.parent_path());
}

std::filesystem::path DiskCache::file_for(const std::string& identity) const {
  return folder_ / (fingerprint(identity) + ".program");
}

std::optional<CachedProgram> DiskCache::load(const std::string& identity) const {
  const std::optional<std::string> file = is_enabled() ? read_entry(file_for(identity), most_bytes_) : std::nullopt;
  const std::size_t header_size = header_for("").size();
  if (!file || file->size() < header_size) return std::nullopt;
  std::string_view body = std::string_view(*file).substr(header_size);
  if (!file->starts_with(header_for(body)) || !body.starts_with(identity + '\0')) return std::nullopt;
  body.remove_prefix(identity.size() + 1);
  const std::size_t verdict_size = body.find('\0');
  if (verdict_size == std::string_view::npos) return std::nullopt;
  ::utimensat(AT_FDCWD, file_for(identity).c_str(), nullptr, 0);  // marks it as used
  return CachedProgram{std::string(body.substr(verdict_size + 1)), std::string(body.substr(0, verdict_size))};
}

void DiskCache::store(const std::string& identity, const CachedProgram& program) const {
  if (!is_enabled()) return;
  const std::string body = identity + '\0' + program.verdict + '\0' + program.binary;
  try {
    replace_file(file_for(identity), header_for(body) + body);
    // Adding up a large folder takes as long as a compilation. So it is done at the first store, and then after each
    // 1/16 of the cap.
    if ((stored_since_count_ += body.size()) >= most_bytes_ / 16) keep_within_cap();
  } catch (const std::system_error& error) {
    if (is_verbose(Verbosity::builds)) log_line(error.what());
  }
}

// Deletes the oldest files down to 15/16 of the cap, which leaves room until the next call. The temporary files of
// killed processes go the same way.
void DiskCache::keep_within_cap() const {
  stored_since_count_ = 0;
  std::multimap<std::filesystem::file_time_type, std::pair<std::filesystem::path, std::size_t>, std::greater<>>
      newest_first;
  std::error_code gone;  // other processes delete too
  for (const auto& item : std::filesystem::directory_iterator(folder_, gone)) {
    if (!is_entry(item.path())) continue;
    const std::size_t size = item.file_size(gone);
    if (!gone) newest_first.emplace(item.last_write_time(gone), std::pair(item.path(), size));
  }
  std::size_t total = 0;
  for (const auto& [time, file] : newest_first) {
    if ((total += file.second) > most_bytes_ - most_bytes_ / 16) std::filesystem::remove(file.first, gone);
  }
}

}  // namespace xs

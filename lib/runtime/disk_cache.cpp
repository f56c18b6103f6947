#include "runtime/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <string_view>
#include <system_error>

#include "runtime/files.hpp"
#include "runtime/format.hpp"
#include "runtime/log.hpp"
#include "runtime/text.hpp"

// A file is: the magic line, the checksum of the rest on a line, the identity, NUL, the verdict, NUL, the binary.
// It holds the whole identity, so that two programs with one hash cannot be confused.

namespace xs {
namespace {

std::string header_for(std::string_view body) { return formatted("libxstream program 1\n{}\n", fingerprint(body)); }

// The files are code that we run, so nobody else may be able to plant one.
bool prepare_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (::stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return false;
  const bool foreign_group = (status.st_mode & S_IWGRP) != 0 && status.st_gid != ::getegid();
  if ((status.st_uid == ::geteuid() || status.st_uid == 0) && (status.st_mode & S_IWOTH) == 0 && !foreign_group)
    return true;
  warn_once(
      formatted("others can write to the kernel cache {}, so it is not used; set LIBXSTREAM_CACHE to a folder "
                "of your own",
                folder.string()));
  return false;
}

}  // namespace

DiskCache::DiskCache(const std::filesystem::path& folder) {
  if (!folder.empty() && prepare_folder(folder.has_filename() ? folder : folder.parent_path())) folder_ = folder;
}

std::filesystem::path DiskCache::file_for(const std::string& identity) const {
  return folder_ / (fingerprint(identity) + ".program");
}

std::optional<CachedProgram> DiskCache::load(const std::string& identity) const {
  const std::optional<std::string> file = is_enabled() ? read_file(file_for(identity)) : std::nullopt;
  const std::size_t header_size = header_for("").size();
  if (!file || file->size() < header_size) return std::nullopt;
  std::string_view body = std::string_view(*file).substr(header_size);
  if (!file->starts_with(header_for(body)) || !body.starts_with(identity + '\0')) return std::nullopt;
  body.remove_prefix(identity.size() + 1);
  const std::size_t verdict_size = body.find('\0');
  if (verdict_size == std::string_view::npos) return std::nullopt;
  return CachedProgram{std::string(body.substr(verdict_size + 1)), std::string(body.substr(0, verdict_size))};
}

void DiskCache::store(const std::string& identity, const CachedProgram& program) const {
  if (!is_enabled()) return;
  const std::string body = identity + '\0' + program.verdict + '\0' + program.binary;
  try {
    write_file_atomically(file_for(identity), header_for(body) + body);
  } catch (const std::system_error& error) {
    if (is_verbose(Verbosity::builds)) log_line(error.what());
  }
}

}  // namespace xs

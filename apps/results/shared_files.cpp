#include "results/shared_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include "cli/tool.hpp"
#include "runtime/batch_job.hpp"
#include "support/descriptor.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

namespace fs = std::filesystem;

// SQLite's header has a change counter, which every commit writes first. So it shows a commit during our copy.
std::array<char, 100> header_of(const fs::path& file) {
  std::array<char, 100> header{};
  const Descriptor descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor.is_open() || ::read(descriptor.get(), header.data(), header.size()) < 0)
    refuse("{}: {}", file.string(), std::generic_category().message(errno));
  return header;
}

// The copy is writable even if the original is not.
std::error_code copy_over(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::remove(to, error);
  if (fs::copy_file(from, to, error)) fs::permissions(to, fs::perms::owner_all, error);
  return error;
}

// Tells a rank's "r.node7.1.db" from a user's separate "r.v0.1.db", by the hosts that the file records.
bool is_written_by_task(const TaggedName& name, const std::set<std::string>& hosts) {
  if (hosts.empty() || hosts.contains(name.host)) return true;
  // `xstune merge` writes tagged files that hold only other hosts' runs. But "r.v0.node7.TAG.0.db" is part of
  // "r.v0.db".
  return !name.tag.empty() &&
         std::ranges::none_of(hosts, [&](const std::string& host) { return name.host.ends_with('.' + host); });
}

// Returns whether `file` is part of the database `path`.
bool merge_part(const fs::path& file, const fs::path& path, Store& whole) {
  const Snapshot snapshot(file);
  Store part = snapshot.open();
  if (file != path) {
    if (const TaggedName name = parse_tagged_path(file, path).value(); !is_written_by_task(name, part.hosts())) {
      say(formatted("{} is left out: it was not written on a host '{}'", file.string(), name.host));
      return false;
    }
  }
  whole.merge(part);
  return true;
}

Store join(const fs::path& path, const std::vector<fs::path>& others, bool must_exist) {
  std::error_code absent;
  Store whole("", Store::Access::write);
  bool has_parts = false;
  for (const fs::path& file : others) {
    try {
      has_parts |= merge_part(file, path, whole);
    } catch (const UsageError& error) {
      // A file that has vanished was just renamed to `path` by its writer.
      if (fs::exists(file, absent)) say(formatted("{}; the file is skipped", error.what()));
    }
  }
  const bool exists = fs::exists(path, absent);
  if (!has_parts && (exists ? has_locks(path) : must_exist)) return {path, Store::Access::read};
  if (exists) merge_part(path, path, whole);
  whole.number_by_start();
  return whole;
}

}  // namespace

bool has_locks(const fs::path& file) {
  std::error_code absent;
  std::string probe = file.string() + ".XXXXXX";
  const bool exists = fs::exists(file, absent);
  const Descriptor descriptor(exists ? ::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                     : ::mkostemp(probe.data(), O_CLOEXEC));
  if (!descriptor.is_open()) return true;  // SQLite will say what is wrong
  if (!exists) ::unlink(probe.c_str());
  // SQLite cannot be asked: it takes ENOLCK for a busy file, and waits. It never locks the first byte, so we try that.
  struct flock64 lock {};
  lock.l_type = F_RDLCK;
  lock.l_len = 1;
  return ::fcntl64(descriptor.get(), F_SETLK64, &lock) == 0 || errno == EAGAIN || errno == EACCES;
}

fs::path unshared_path(const fs::path& path) {
  std::random_device random;
  return tagged_path(path, formatted("run{:08x}{:08x}", random(), random()));
}

bool has_files(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent) || !files_of_tasks(path).empty();
}

Store read_whole_store(const fs::path& path, bool must_exist) { return join(path, files_of_tasks(path), must_exist); }

Store read_store_of_task(const fs::path& path) {
  std::vector<fs::path> others = files_of_tasks(path);
  std::erase_if(others, [&](const fs::path& file) { return !parse_tagged_path(file, path).value().is_of_this_task(); });
  return join(path, others, false);
}

// As in join(), but only the runs are read, and files that are left out are not named at every measurement.
long number_in_whole_store(const fs::path& path, const std::string& uid, long number) {
  std::vector<fs::path> files = files_of_tasks(path);
  if (files.empty()) return number;
  files.push_back(path);
  Store whole("", Store::Access::write);
  bool has_parts = false;
  for (const fs::path& file : files) {
    if (file == path && !has_parts) return number;
    try {
      const Snapshot snapshot(file);
      Store part = snapshot.open();
      if (file != path && !is_written_by_task(parse_tagged_path(file, path).value(), part.hosts())) continue;
      whole.merge_runs(part);
      has_parts = true;
    } catch (const UsageError&) {
      continue;
    }
  }
  whole.number_by_start();
  const std::vector<Row> found = whole.select("SELECT id FROM runs WHERE uid = ?", {uid});
  return found.empty() ? number : std::get<long>(found[0][0]);
}

void merge_whole_store(const fs::path& path, Store& whole) {
  bool has_parts = false;
  for (const fs::path& file : files_of_tasks(path)) has_parts |= merge_part(file, path, whole);
  if (std::error_code absent; !has_parts || fs::exists(path, absent)) merge_part(path, path, whole);
}

Snapshot::Folder::Folder() : path(temporary_folder() / "xsresults-XXXXXX") {
  if (::mkdtemp(path.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(),
                            formatted("cannot make {} (TMPDIR can name another folder)", path));
}

Snapshot::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// The journal is copied first, so that SQLite can roll back a half-written commit in the copy.
Snapshot::Snapshot(const fs::path& file) : original_(file), copy_(fs::path(folder_.path) / "copy.db") {
  constexpr int kMaxAttempts = 1000;
  std::error_code ignored;
  if (fs::is_other(file, ignored)) refuse("{}: this is no plain file", file.string());
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const auto header = header_of(file);
    const std::string_view start(header.data());
    if (!start.empty() && start != "SQLite format 3") refuse("{}: file is not a database", file.string());
    std::error_code error = copy_over(fs::weakly_canonical(file).string() + "-journal", copy_.string() + "-journal");
    if (!error || error == std::errc::no_such_file_or_directory) error = copy_over(file, copy_);
    if (header_of(file) != header) continue;
    if (!error) return;
    refuse("{}: cannot be copied to {}: {}", file.string(), folder_.path, error.message());
  }
  refuse("{}: it changes faster than it can be read; try again", file.string());
}

Store Snapshot::open() const { return {copy_, Store::Access::unshared, schema_steps(), original_}; }

StoreWriter::StoreWriter(const fs::path& path) : wanted_(path) {
  std::error_code ignored;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), ignored);
  written_ = has_locks(path) ? path : unshared_path(path);
  store_.emplace(written_, written_ == path ? Store::Access::write : Store::Access::unshared);
}

StoreWriter::~StoreWriter() {
  store_.reset();
  // Unlike a rename, a link never replaces a file.
  if (written_ != wanted_ && ::link(written_.c_str(), wanted_.c_str()) == 0) ::unlink(written_.c_str());
}

}  // namespace xs::apps

#include "results/shared_files.hpp"

#include <fcntl.h>
#include <unistd.h>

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

// It holds a counter, which each commit changes before any other page.
std::array<char, 100> header_of(const fs::path& file) {
  std::array<char, 100> header{};
  const Descriptor descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor.is_open() || ::read(descriptor.get(), header.data(), header.size()) < 0)
    refuse("{}: {}", file.string(), std::generic_category().message(errno));
  return header;
}

// Writable, whatever the original is.
std::error_code copy_over(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::remove(to, error);
  if (fs::copy_file(from, to, error)) fs::permissions(to, fs::perms::owner_all, error);
  return error;
}

Store join(const fs::path& path, const std::vector<fs::path>& others) {
  std::error_code absent;
  if (others.empty() && (!fs::exists(path, absent) || has_locks(path))) return {path, Store::Access::read};
  Store whole("", Store::Access::write);
  for (const fs::path& file : others) {
    try {
      Snapshot(file).merge_into(whole);
    } catch (const UsageError& error) {
      // Otherwise its writer has just renamed it.
      if (fs::exists(file, absent)) say(formatted("{}; the file is skipped", error.what()));
    }
  }
  if (fs::exists(path, absent)) Snapshot(path).merge_into(whole);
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
  // SQLite takes ENOLCK for a busy file, and waits. It never locks the first byte.
  struct flock64 lock {};
  lock.l_type = F_RDLCK;
  lock.l_len = 1;
  return ::fcntl64(descriptor.get(), F_SETLK64, &lock) == 0 || errno == EAGAIN || errno == EACCES;
}

fs::path unshared_path(const fs::path& path) {
  std::random_device random;
  return tagged_path(path, formatted("run{:08x}{:08x}", random(), random()));
}

std::vector<fs::path> files_of_store(const fs::path& path) {
  std::vector<fs::path> files = files_of_tasks(path);
  if (std::error_code absent; fs::exists(path, absent)) files.push_back(path);
  return files;
}

Store read_whole_store(const fs::path& path) { return join(path, files_of_tasks(path)); }

Store read_store_of_task(const fs::path& path) {
  std::vector<fs::path> others = files_of_tasks(path);
  std::erase_if(others, std::not_fn(is_of_same_task));
  return join(path, others);
}

Snapshot::Folder::Folder() : path(fs::temp_directory_path() / "xsresults-XXXXXX") {
  if (::mkdtemp(path.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + path);
}

Snapshot::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// The journal is copied first, so that it can undo a commit that is under way.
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

long Snapshot::merge_into(Store& store) const {
  Store copy = open();
  return store.merge(copy);
}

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

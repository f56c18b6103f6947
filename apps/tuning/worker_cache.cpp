#include "tuning/worker_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "runtime/batch_job.hpp"
#include "support/files.hpp"

namespace xs::apps {
namespace {

constexpr const char* kPrefix = "xstune-";

// A file that says that the folder's owner has locked it. It names the host, since other hosts that share the TMPDIR
// may not see the lock.
std::filesystem::path mark_in(const std::filesystem::path& folder) { return folder / ("locked-on-" + host_name()); }

// Returns the descriptor that holds the lock, or -1 if the folder is another user's or is locked already.
int lock_folder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return -1;
  struct stat status {};
  if (::fstat(descriptor, &status) == 0 && status.st_uid == ::geteuid() && ::flock(descriptor, LOCK_EX | LOCK_NB) == 0)
    return descriptor;
  ::close(descriptor);
  return -1;
}

void remove_abandoned(const std::filesystem::path& parent) {
  std::error_code ignored;
  for (const auto& item : std::filesystem::directory_iterator(parent, ignored)) {
    if (!item.path().filename().string().starts_with(kPrefix) || !std::filesystem::exists(mark_in(item), ignored))
      continue;
    const int lock = lock_folder(item);
    if (lock < 0) continue;
    std::filesystem::remove_all(item, ignored);
    ::close(lock);
  }
}

}  // namespace

WorkerCache::WorkerCache() {
  const std::filesystem::path parent = temporary_folder();
  remove_abandoned(parent);
  std::string pattern = (parent / kPrefix).string() + "XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + pattern);
  path_ = pattern;
  lock_ = lock_folder(path_);
  if (lock_ >= 0) std::ofstream(mark_in(path_)).close();
}

WorkerCache::~WorkerCache() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  if (lock_ >= 0) ::close(lock_);
}

}  // namespace xs::apps

#pragma once

#include <filesystem>

namespace xs::apps {

// A folder in TMPDIR through which one tuner's workers share their programs. The destructor removes it, and the
// constructor removes those that this user's killed tuners have left on this host.
class WorkerCache {
 public:
  WorkerCache();
  WorkerCache(const WorkerCache&) = delete;
  WorkerCache& operator=(const WorkerCache&) = delete;
  ~WorkerCache();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;  // the system releases it when the tuner dies
};

}  // namespace xs::apps

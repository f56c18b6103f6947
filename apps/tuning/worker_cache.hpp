#pragma once

#include <filesystem>

namespace xs::apps {

// The folder in TMPDIR through which one tuner's workers share their programs. It goes with its owner. Making one also
// removes those that this user's killed tuners have left on this host.
class WorkerCache {
 public:
  WorkerCache();
  WorkerCache(const WorkerCache&) = delete;
  WorkerCache& operator=(const WorkerCache&) = delete;
  ~WorkerCache();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;  // the system lets go of it when the tuner dies
};

}  // namespace xs::apps

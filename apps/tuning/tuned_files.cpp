#include "tuning/tuned_files.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "results/shared_files.hpp"
#include "runtime/batch_job.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

// A tuner that cannot lock the folder keeps to files that no other process writes.
std::filesystem::path unlocked_path(const std::filesystem::path& path) {
  static std::map<std::filesystem::path, std::filesystem::path> chosen;
  return chosen.try_emplace(path, unshared_path(path)).first->second;
}

// Keeps two tuners on this host from dropping each other's entries.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder)
      : descriptor_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)), is_held_(::flock(descriptor_.get(), LOCK_EX) == 0) {}

  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  Descriptor descriptor_;
  bool is_held_;
};

ParameterEntries latest_of(ParameterEntries entries) {
  std::ranges::stable_sort(entries, std::greater(), &ParameterEntry::tuned_at);
  return without_repeats(std::move(entries));
}

std::string file_stem(std::string device) {
  std::replace_if(
      device.begin(), device.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return device.substr(0, 100);
}

std::size_t add_to_file(ParameterEntries fresh, const std::filesystem::path& folder, const std::string& stem,
                        bool is_locked) {
  ParameterEntries all;
  std::filesystem::path file;
  // A file that we cannot read may be a newer release's, or hold someone's edits, so it is never replaced.
  for (int number = 1; file.empty(); ++number) {
    const std::filesystem::path plain = folder / (number == 1 ? stem + ".json" : formatted("{}-{}.json", stem, number));
    const std::filesystem::path candidate = is_locked ? path_for_job(plain) : unlocked_path(plain);
    try {
      if (std::filesystem::exists(candidate)) all = read_parameters(candidate);
      file = candidate;
    } catch (const UsageError& error) {
      warn_once(formatted("{}; the file is skipped", error.what()));
    }
  }
  for (ParameterEntry& entry : fresh) entry.file.clear();
  all.insert(all.end(), fresh.begin(), fresh.end());
  all = latest_of(all);
  write_file_atomically(file, parameters_as_json(all));
  return static_cast<std::size_t>(
      std::count_if(all.begin(), all.end(), [](const ParameterEntry& entry) { return entry.file.empty(); }));
}

}  // namespace

ParameterEntries without_repeats(ParameterEntries entries) {
  std::stable_sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.key() < b.key(); });
  entries.erase(
      std::unique(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.key() == b.key(); }),
      entries.end());
  return entries;
}

ParameterEntries newer_than_installed(ParameterEntries entries, const std::filesystem::path& folder) {
  ParameterEntries all = read_parameter_folder(folder);
  for (ParameterEntry& entry : entries) entry.file.clear();
  all.insert(all.end(), entries.begin(), entries.end());
  all = latest_of(std::move(all));
  std::erase_if(all, [](const ParameterEntry& entry) { return !entry.file.empty(); });
  return all;
}

std::size_t uninstall(const std::function<bool(const ParameterEntry&)>& is_unwanted,
                      const std::filesystem::path& folder) {
  const FolderLock lock(folder);
  std::set<std::string> files;
  for (const ParameterEntry& entry : read_parameter_folder(folder)) {
    if (is_unwanted(entry)) files.insert(entry.file);
  }
  std::size_t removed = 0;
  for (const std::string& file : files) {
    ParameterEntries entries = read_parameters(file);
    removed += std::erase_if(entries, is_unwanted);
    if (entries.empty()) {
      std::filesystem::remove(file);
    } else {
      write_file_atomically(file, parameters_as_json(entries));
    }
  }
  return removed;
}

std::size_t install(const ParameterEntries& entries, const std::filesystem::path& folder) {
  if (entries.empty()) return 0;
  if (folder.empty()) throw std::runtime_error("there is no folder for tuned parameters; set HOME or XDG_DATA_HOME");
  std::filesystem::create_directories(folder);
  const FolderLock lock(folder);
  // Without the lock the entries go into a new file, so those that another file already has are left out.
  std::map<std::string, ParameterEntries> by_file;
  for (const ParameterEntry& entry : lock.is_held() ? entries : newer_than_installed(entries, folder))
    by_file[file_stem(entry.device)].push_back(entry);
  std::size_t taken = 0;
  for (const auto& [stem, fresh] : by_file) taken += add_to_file(fresh, folder, stem, lock.is_held());
  return taken;
}

}  // namespace xs::apps

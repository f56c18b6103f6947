#include "tuning/tuned_files.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cctype>
#include <map>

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
  std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.tuned_at > b.tuned_at; });
  all = without_repeats(all);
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

std::size_t install(const ParameterEntries& entries, const std::filesystem::path& folder) {
  if (entries.empty()) return 0;
  if (folder.empty()) throw std::runtime_error("there is no folder for tuned parameters; set HOME or XDG_DATA_HOME");
  std::filesystem::create_directories(folder);
  // Keeps two tuners on this host from dropping each other's entries.
  const Descriptor lock(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  const bool is_locked = ::flock(lock.get(), LOCK_EX) == 0;
  // Without the lock the entries go into a new file, so those that another file already has are left out.
  const ParameterEntries known = is_locked ? ParameterEntries() : read_parameter_folder(folder);
  std::map<std::string, ParameterEntries> by_file;
  for (const ParameterEntry& entry : entries) {
    const auto covers = [&](const ParameterEntry& old) {
      return old.key() == entry.key() && old.tuned_at >= entry.tuned_at;
    };
    if (std::ranges::none_of(known, covers)) by_file[file_stem(entry.device)].push_back(entry);
  }
  std::size_t taken = 0;
  for (const auto& [stem, fresh] : by_file) taken += add_to_file(fresh, folder, stem, is_locked);
  return taken;
}

}  // namespace xs::apps

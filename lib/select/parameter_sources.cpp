#include "select/parameter_sources.hpp"

#include <algorithm>
#include <set>

#include "runtime/profile/span.hpp"
#include "runtime/program/embedded_files.hpp"
#include "runtime/settings.hpp"
#include "select/known_names.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/usage_error.hpp"

namespace xs {
namespace {

ParameterEntries from_environment() {
  const std::filesystem::path& path = settings().parameters;
  std::error_code absent;
  try {
    if (!path.empty())
      return std::filesystem::is_directory(path, absent) ? read_parameter_folder(path) : read_parameters(path);
  } catch (const UsageError& error) {
    warn_once(formatted("LIBXSTREAM_PARAMS is ignored: {}", error.what()));
  }
  return {};
}

ParameterEntries built_in() {
  ParameterEntries all;
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with("params/")) continue;
    const ParameterEntries entries = parse_parameters(std::string(path), text);
    all.insert(all.end(), entries.begin(), entries.end());
  }
  return all;
}

struct Sources {
  Sources() {
    if (!settings().use_tuned_parameters) return;
    all = read_installed_parameters();
    all.emplace(all.begin(), "environment", from_environment());
    // A statically linked program registers only the families that it uses, so a family with built-in entries counts
    // as known too. So do the preloaded library's crossovers, which belong to no selector.
    std::set<std::string> shipped = {"offload"};
    for (const ParameterEntry& entry : all.back().entries()) shipped.insert(entry.family);
    for (const ParameterSource& source : all) {
      for (const ParameterEntry& entry : source.entries()) {
        if (!shipped.contains(entry.family) && !is_tunable_family(entry.family))
          warn_once(formatted("{}: an entry is skipped: there is no family '{}'", entry.file, entry.family));
      }
    }
  }
  std::vector<ParameterSource> all;
};

// Keeps the entries that apply to the device, and sorts them as find() promises.
ParameterSource::Found ranked_for(const DeviceInfo& device, ParameterSource::Found found) {
  const std::string architecture = architecture_of(device);
  std::erase_if(found, [&](const ParameterEntry* entry) {
    return entry->device != device.name && entry->device != "*" &&
           (architecture.empty() || entry->device != architecture);
  });
  // Equal ones keep their order in the source.
  std::sort(found.begin(), found.end(), [&](const ParameterEntry* a, const ParameterEntry* b) {
    if (a->tuned_at != b->tuned_at) return a->tuned_at > b->tuned_at;
    return std::pair(a->device != device.name, a) < std::pair(b->device != device.name, b);
  });
  return found;
}

}  // namespace

ParameterSource::ParameterSource(std::string origin, ParameterEntries entries) : origin_(std::move(origin)) {
  for (ParameterEntry& entry : entries) add(std::move(entry));
}

void ParameterSource::add(ParameterEntry entry) {
  const ParameterEntry& added = entries_.emplace_back(std::move(entry));
  positions_.emplace(Key(added.family, added.type, added.problem), entries_.size() - 1);
}

ParameterSource::Found ParameterSource::find(const DeviceInfo& device, std::string_view family, std::string_view type,
                                             std::string_view problem) const {
  Found found;
  for (auto [at, end] = positions_.equal_range(Key(family, type, problem)); at != end; ++at)
    found.push_back(&entries_[at->second]);
  return ranked_for(device, std::move(found));
}

ParameterSource::Found ParameterSource::find_by_start(const DeviceInfo& device, std::string_view family,
                                                      std::string_view type,
                                                      const std::vector<std::string>& starts) const {
  Found found;
  for (const std::string& start : starts) {
    for (auto at = positions_.lower_bound(Key(family, type, start)); at != positions_.end(); ++at) {
      const ParameterEntry& entry = entries_[at->second];
      if (entry.family != family || entry.type != type || !entry.problem.starts_with(start)) break;
      found.push_back(&entry);
    }
  }
  return ranked_for(device, std::move(found));
}

std::vector<ParameterSource> read_installed_parameters() {
  std::vector<ParameterSource> sources;
  sources.emplace_back("tuned", read_parameter_folder(tuned_folder()));
  for (const std::filesystem::path& folder : settings().site_folders) {
    if (folder != settings().data_folder.lexically_normal())
      sources.emplace_back("site", read_parameter_folder(folder / "params"));
  }
  sources.emplace_back("built-in", built_in());
  return sources;
}

const std::vector<ParameterSource>& parameter_sources() { return immortal<Sources>().all; }

std::filesystem::path tuned_folder() { return settings().data_folder.empty() ? "" : settings().data_folder / "params"; }

void warn_of_unknown_problems(std::string_view family,
                              const std::function<std::string(const ParameterEntry&)>& validate) {
  const Span span(Activity::select, "parameters");  // this is where they are first read
  for (const ParameterSource& source : parameter_sources()) {
    if (source.origin() == "built-in") continue;
    for (const ParameterEntry& entry : source.entries()) {
      if (const std::string fault = entry.family == family ? validate(entry) : ""; !fault.empty())
        warn_once(formatted("{}: an entry is skipped: {}", entry.file, fault));
    }
  }
}

}  // namespace xs

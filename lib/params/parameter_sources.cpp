#include "params/parameter_sources.hpp"

#include <algorithm>

#include "runtime/embedded_files.hpp"
#include "runtime/immortal.hpp"
#include "runtime/log.hpp"
#include "runtime/settings.hpp"
#include "runtime/usage_error.hpp"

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
    all = {{"environment", from_environment()},
           {"tuned", read_parameter_folder(tuned_folder())},
           {"built-in", built_in()}};
    for (const ParameterSource& source : all) {
      for (const ParameterEntry& entry : source.entries) {
        if (const std::string fault = family_fault(entry); !fault.empty())
          warn_once(formatted("{}: an entry is skipped: {}", entry.file, fault));
      }
    }
  }
  std::vector<ParameterSource> all;
};

}  // namespace

std::string family_fault(const ParameterEntry& entry) {
  const bool is_known = entry.family == "smm" || entry.family == "gemm" || entry.family == "ozaki";
  return is_known ? "" : formatted("there is no family '{}'", entry.family);
}

const std::vector<ParameterSource>& parameter_sources() { return immortal<Sources>().all; }

std::filesystem::path tuned_folder() { return settings().data_folder.empty() ? "" : settings().data_folder / "params"; }

std::vector<const ParameterEntry*> entries_for(const ParameterSource& source, const DeviceInfo& device,
                                               std::string_view family, std::string_view type,
                                               std::string_view problem) {
  const std::string architecture = architecture_of(device);
  std::vector<const ParameterEntry*> found;
  for (const ParameterEntry& entry : source.entries) {
    if (!problem.empty() && entry.problem != problem) continue;
    const bool holds =
        entry.device == device.name || entry.device == "*" || (!architecture.empty() && entry.device == architecture);
    if (holds && entry.family == family && entry.type == type) found.push_back(&entry);
  }
  std::stable_partition(found.begin(), found.end(),
                        [&](const ParameterEntry* entry) { return entry->device == device.name; });
  std::stable_sort(found.begin(), found.end(), [](const auto* a, const auto* b) { return a->tuned_at > b->tuned_at; });
  return found;
}

}  // namespace xs

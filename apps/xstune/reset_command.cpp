#include <algorithm>

#include "cases/registry.hpp"
#include "results/recorder.hpp"
#include "runtime/settings.hpp"
#include "select/parameter_sources.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "tuning/tuned_files.hpp"
#include "xstune/commands.hpp"
#include "xstune/entry_rows.hpp"

namespace xs::apps {
namespace {

// Beside the folder of parameters, where no program reads it. Hours of tuning may have gone into the entries.
std::string keep_copy(const ParameterEntries& entries, const char* prefix) {
  if (entries.empty()) return "";
  std::string time = timestamp();
  std::erase(time, ':');
  const std::filesystem::path file = settings().data_folder / formatted("{}-{}.json", prefix, time);
  write_file_atomically(file, parameters_as_json(entries));
  return file;
}

}  // namespace

Exit reset_command(int argc, char** argv) {
  CommandLine command_line(
      "xstune reset", "Removes your tuned parameters, so that the site's or the built-in ones apply. A copy is kept.",
      "  xstune reset\n  xstune reset 23x23x23 --type d\n  xstune reset --family gemm --device H100 --dry-run\n");
  EntryFilter only;
  std::string device;
  bool is_dry_run = false, json = false;
  only.add_to(command_line);
  command_line.option("--device", "DEVICE", device, DeviceFilter::kHelp);
  command_line.flag("--dry-run", is_dry_run, "List the entries, but remove nothing");
  command_line.flag("--json", json, "Print one JSON document in place of the tables");
  if (!command_line.parse(argc, argv)) return Exit::done;

  const DeviceFilter of_device(device);
  const auto is_unwanted = [&](const ParameterEntry& entry) { return only.passes(entry) && of_device.passes(entry); };
  ParameterEntries entries = read_parameter_folder(tuned_folder());
  std::erase_if(entries, std::not_fn(is_unwanted));
  // Two copies, since `xstune import` refuses a file with an invalid entry.
  ParameterEntries valid, invalid;
  for (const ParameterEntry& entry : entries) (validate_entry(entry).empty() ? valid : invalid).push_back(entry);
  entries = without_repeats(entries);
  std::string copy, invalid_copy;
  if (!is_dry_run && !entries.empty()) {
    copy = keep_copy(without_repeats(valid), "removed");
    invalid_copy = keep_copy(without_repeats(invalid), "invalid");
    uninstall(is_unwanted, tuned_folder());
  }

  Report report("xstune");
  Section& table = report.add({"entries", ""});
  for (const ParameterEntry& entry : entries) table.records.push_back(entry_row(entry));
  report.add({"summary",
              "",
              Section::Form::record,
              {{{"removed", is_dry_run ? "entries to remove" : "entries removed", static_cast<long>(entries.size())},
                {"copy", copy.empty() ? "" : "xstune import restores them from", unless_empty(copy)},
                {"invalid_copy", invalid_copy.empty() ? "" : "the invalid ones are in", unless_empty(invalid_copy)}}}});
  report.print(json);
  return Exit::done;
}

}  // namespace xs::apps

// The commands that move parameters and results between files.
#include <algorithm>

#include "cases/registry.hpp"
#include "io/text_file.hpp"
#include "results/recorder.hpp"
#include "results/winners_folder.hpp"
#include "runtime/batch_job.hpp"
#include "select/parameter_sources.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "tuning/tuned_files.hpp"
#include "xstune/commands.hpp"
#include "xstune/entry_rows.hpp"

namespace xs::apps {
namespace {

Exit summarize_as(const Record& counts, bool as_json) {
  Report report("xstune");
  report.add({"summary", "", Section::Form::record, {counts}});
  report.print(as_json);
  return Exit::done;
}

// What a dry run prints: the entries that would be installed, and `counts` with their number under `key`.
Exit summarize_dry_run(const ParameterEntries& entries, const InstallOptions& saving, Record counts, const char* key,
                       bool as_json) {
  Report report("xstune");
  Section& table = report.add({"entries", ""});
  for (const ParameterEntry& entry :
       newer_than_installed(entries, saving.to.empty() ? tuned_folder() : std::filesystem::path(saving.to)))
    table.records.push_back(entry_row(entry));
  counts.push_back({key, "entries to install", static_cast<long>(table.records.size())});
  report.add({"summary", "Nothing is written in a dry run", Section::Form::record, {counts}});
  report.print(as_json);
  return Exit::done;
}

ParameterEntries winners_in(Store& store) {
  ParameterEntries entries;
  for (const WinnerRow& winner : store.winners()) {
    if (!winner.is_installed) continue;
    entries.push_back({winner.device, winner.family, winner.type, winner.problem, winner.variant,
                       parse_parameter_list(winner.parameters), winner.tuned_at});
  }
  return entries;
}

long merge_into(const std::filesystem::path& path, Store& source) {
  if (has_locks(path) || !has_files(path)) return StoreWriter(path)->merge(source);
  // Without locks the rows go into a new file. Comparing with all the old files keeps a repeated merge from adding one.
  const long added = read_whole_store(path).merge(source);
  if (added > 0) StoreWriter(path)->merge(source);
  return added;
}

}  // namespace

Exit export_command(int argc, char** argv) {
  CommandLine command_line("xstune export", "Writes your tuned parameters to one file.",
                           "  xstune export mine.json\n  xstune export sm_90.json --device H100 --as sm_90\n");
  std::string file, device, new_key;
  bool json = false;
  command_line.required("file", file, "The file to write");
  command_line.option("--device", "DEVICE", device, DeviceFilter::kHelp);
  command_line.option("--as", "KEY", new_key, "Key them by this architecture or device name, or * for any device");
  command_line.flag("--json", json, "Print the summary as JSON");
  if (!command_line.parse(argc, argv)) return Exit::done;

  ParameterEntries entries = read_parameter_folder(tuned_folder());
  const DeviceFilter of_device(device);
  std::erase_if(entries, [&](const ParameterEntry& entry) {
    if (!of_device.passes(entry)) return true;
    // One invalid entry would keep the whole file from being imported.
    const std::string fault = validate_entry(entry);
    if (!fault.empty()) say(formatted("{}: {} {} is left out: {}", entry.file, entry.type, entry.problem, fault));
    return !fault.empty();
  });
  if (entries.empty())
    refuse("there are no tuned parameters{} in {}", device.empty() ? "" : " for that device", tuned_folder().string());
  for (ParameterEntry& entry : entries) entry.device = new_key.empty() ? entry.device : new_key;
  entries = without_repeats(entries);
  refuse_to_replace_database(file);
  write_file_atomically(file, parameters_as_json(entries));
  return summarize_as({{"exported", "entries exported", static_cast<long>(entries.size())}}, json);
}

Exit import_command(int argc, char** argv) {
  CommandLine command_line("xstune import",
                           "Adds a file's parameters to your own, in place of those for the same problems.",
                           "  xstune import colleague.json\n");
  std::string file;
  bool json = false;
  command_line.required("file", file, "A file from xstune export");
  InstallOptions saving;
  saving.add_to(command_line, "Check the file and list its entries, but install nothing");
  command_line.flag("--json", json, "Print the summary as JSON");
  if (!command_line.parse(argc, argv)) return Exit::done;

  ParameterEntries entries = parse_parameters(file, read_text(file, kLargestDocument));
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const std::string fault = validate_entry(entries[index]);
    if (!fault.empty()) refuse("{}: entry {}: {}; nothing is imported", file, index + 1, fault);
  }
  const std::string now = timestamp();
  for (ParameterEntry& entry : entries) entry.tuned_at = now;
  if (saving.is_dry_run) return summarize_dry_run(entries, saving, {}, "imported", json);
  return summarize_as({{"imported", "entries imported", static_cast<long>(install(entries, saving.folder()))}}, json);
}

Exit merge_command(int argc, char** argv) {
  CommandLine command_line(
      "xstune merge", "Adds other databases to yours, and takes over their winners. Repeating it adds nothing.",
      "  xstune merge colleague.db\n  xstune merge ~/.local/share/libxstream/results.db --db all.db --no-install\n");
  std::vector<std::string> sources;
  CommonOptions common;
  command_line.option("databases", "DB", sources, "The files to read; they are not changed");
  bool no_install = false;
  InstallOptions saving;
  command_line.flag("--no-install", no_install, "Add the rows, but install no winners");
  saving.add_to(command_line, "List the winners that would be installed, and write nothing");
  common.add_store_options_to(command_line);
  if (!command_line.parse(argc, argv)) return Exit::done;
  if (sources.empty()) refuse("name the databases to merge; see --help");
  if (store_path(common).empty()) refuse("there is no home folder; name the database with --db");

  // Every source is read before anything is written.
  Store all("", Store::Access::write);
  for (const std::string& source : sources) merge_whole_store(source, all);
  const std::filesystem::path target = store_path(common);
  const ParameterEntries winners = no_install ? ParameterEntries() : winners_in(all);
  if (saving.is_dry_run) {
    Store copy("", Store::Access::write);
    if (has_files(target)) {
      Store present = read_whole_store(target);
      copy.merge(present);
    }
    return summarize_dry_run(winners, saving, {{"rows", "rows to add", copy.merge(all)}}, "winners", common.json);
  }
  const std::filesystem::path folder = winners.empty() ? "" : saving.folder();
  const long added = merge_into(batch_job().task.empty() ? target : path_for_task(target), all);
  return summarize_as(
      {{"rows", "rows added", added}, {"winners", "winners installed", static_cast<long>(install(winners, folder))}},
      common.json);
}

}  // namespace xs::apps

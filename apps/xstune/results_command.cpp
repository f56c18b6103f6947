#include "results/recorder.hpp"
#include "select/parameter_file.hpp"
#include "support/usage_error.hpp"
#include "xstune/commands.hpp"

namespace xs::apps {
namespace {

// `time_of_day` completes a bare date.
void add_date(CommandLine& command_line, const std::string& name, std::string& value, const std::string& time_of_day,
              const std::string& help) {
  const auto store = [=, &value](const std::string& text) {
    value = in_utc(text.find(':') == std::string::npos ? text + time_of_day : text);
    if (value.empty()) refuse("{} takes a date such as 2026-12-25 or 2026-12-25T14:00+01:00, not '{}'", name, text);
  };
  command_line.checked_option(name, "DATE", store, help);
}

}  // namespace

Exit results_command(int argc, char** argv) {
  CommandLine command_line("xstune results", "Lists recorded measurements, newest first.",
                           "  xstune results --shape 23x23x23 --device H100\n  xstune results --runs --host node7 "
                           "--since 2026-12-01\n  xstune results "
                           "--all --csv > results.csv\n");
  Listing query;
  int limit = 1000;
  bool all = false, runs = false, trials = false, csv = false;
  CommonOptions common;
  command_line.option("--device", "DEVICE", query.device,
                      "Only this device: an index, HOST:INDEX, a PCI address, a UUID, or part of a name");
  command_line.option("--host", "NAME", query.host, "Only this host's runs");
  command_line.option("--label", "TEXT", query.label, "Only the runs with this label");
  add_date(command_line, "--since", query.since, "T00:00", "Only runs from this day or time on (UTC)");
  add_date(command_line, "--until", query.until, "T23:59:59.999", "Only runs up to this day or time (UTC)");
  command_line.option("--tool", "NAME", query.tool, "Only this tool's runs");
  command_line.option("--run", query.run, "Only the run with this number");
  command_line.option("--routine", "NAME", query.routine,
                      "Only smm, transpose, gemm-METHOD, transfer, latency, overlap, peak, check or limit");
  command_line.option("--shape", "CASE", query.shape, "Only this shape or case");
  command_line.option("--type", "s|d|c|z", query.type, "Only this element type");
  command_line.option("--variant", "NAME", query.variant, "Only this variant");
  command_line.flag("--runs", runs, "List the runs");
  command_line.flag("--trials", trials, "List the tuning trials");
  command_line.option("--limit", limit, "At most this many rows (default 1000)");
  command_line.flag("--all", all, "No limit");
  command_line.flag("--csv", csv, "Print CSV");
  common.add_store_options_to(command_line);
  if (!command_line.parse(argc, argv)) return Exit::done;
  if (csv && common.json) refuse("choose one of --csv and --json");
  if (runs && !(query.routine + query.type + query.shape + query.variant).empty())
    refuse("--runs takes only the filters --device, --host, --label, --since, --until, --tool and --run");
  query.table = runs ? "runs" : trials ? "trials" : "measurements";

  Store store = open_store(common);
  long count = 0;
  const RecordSource rows = [&](const RecordVisitor& visit) {
    // One row more than the limit tells whether there are more.
    store.list(query, all ? Store::kNoLimit : limit + 1L, [&](const Record& row) {
      if (++count <= limit || all) visit(row);
    });
  };
  if (csv) {
    print_csv(query.header(), rows);
  } else {
    Report report("xstune");
    report.add({.key = query.table, .title = "", .source = rows});
    report.print(common.json);
  }
  if (count == 0) say("nothing recorded matches");
  if (count > limit && !all) say(formatted("these are the newest {} rows; --limit N or --all gives more", limit));
  return Exit::done;
}

}  // namespace xs::apps

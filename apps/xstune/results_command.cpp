#include "cli/row_printer.hpp"
#include "results/recorder.hpp"
#include "support/usage_error.hpp"
#include "xstune/commands.hpp"

namespace xs::apps {
namespace {

struct Column {
  const char* key;
  const char* title;
  const char* expression;
  const char* format = "{}";
};

std::vector<Column> columns_of(const std::string& table) {
  if (table == "runs") {
    return {{"run", "run", "runs.id"},      {"started_at", "started", "started_at"}, {"finished_at", "", "finished_at"},
            {"tool", "tool", "tool"},       {"version", "version", "version"},       {"host", "host", "host"},
            {"device", "device", "device"}, {"driver", "driver", "driver"},          {"command", "command", "command"}};
  }
  std::vector<Column> columns = {{"run", "run", "run"},
                                 {"tool", "tool", "tool"},
                                 {"started_at", "", "started_at"},
                                 {"host", "", "host"},
                                 {"driver", "", "driver"},
                                 {"routine", "routine", table == "trials" ? "family" : "routine"},
                                 {"type", "type", "type"},
                                 {"case", "case", "problem"},
                                 {"microseconds", "time/us", "1e6 * seconds", "{:.1f}"}};
  if (table == "trials") {
    columns.insert(columns.end(), {{"status", "status", "status"},
                                   {"variant", "variant", "variant"},
                                   {"parameters", "parameters", "parameters"},
                                   {"message", "", "message"}});
  } else {
    columns.insert(columns.end(), {{"spread_percent", "+-", "100 * spread", "{:.1f}%"},
                                   {"repeats", "", "repeats"},
                                   {"size", "size", "size"},
                                   {"gflops", "GFLOP/s", "nullif(1e-9 * flops / seconds, 0)", "{:.1f}"},
                                   {"gbytes_per_second", "GB/s", "nullif(1e-9 * bytes / seconds, 0)", "{:.1f}"},
                                   {"error", "error", "error", "{:.0e}"},
                                   {"right", "right", "is_right"},
                                   {"variant", "variant", "variant"},
                                   {"parameter_source", "parameters", "origin"},
                                   {"parameters", "", "parameters"}});
  }
  columns.push_back({"device", "device", "device"});
  return columns;
}

struct Query {
  std::string device, tool, routine, type, shape, variant;
  int run = 0;
  int limit = 1000;
  bool all = false, runs = false, trials = false, csv = false;

  [[nodiscard]] std::string table() const { return runs ? "runs" : trials ? "trials" : "measurements"; }

  // Newest first, with one row more than the limit, to tell whether there are more.
  std::string sql(Row& values) const {
    std::string of_runs = "1", of_rows;
    const auto require = [&](std::string& conditions, const char* condition, const Value& value) {
      if (value == Value(std::string()) || value == Value(0L)) return;
      conditions += formatted(" AND {}", condition);
      values.push_back(value);
    };
    require(of_runs, "instr(lower(device), lower(?)) > 0", device);
    require(of_runs, "tool = lower(?)", tool);
    require(of_runs, "id = ?", long{run});
    if (runs && !(routine + type + shape + variant).empty())
      refuse("--runs takes only the filters --device, --tool and --run");
    require(of_rows, trials ? "family = lower(?)" : "routine = lower(?)", routine);
    require(of_rows, "type = lower(?)", type);
    require(of_rows, "problem = ? COLLATE NOCASE", shape);
    require(of_rows, "variant = lower(?)", variant);
    values.emplace_back(all ? -1L : limit + 1L);

    std::string expressions;
    for (const Column& column : columns_of(table()))
      expressions += formatted("{}{}", expressions.empty() ? "" : ", ", column.expression);
    if (runs) return formatted("SELECT {} FROM runs WHERE {} ORDER BY id DESC LIMIT ?", expressions, of_runs);
    // CROSS JOIN and +run make SQLite walk the table backwards and stop at the limit, with nothing to sort.
    return formatted(
        "SELECT {0} FROM {1} CROSS JOIN runs ON runs.id = run WHERE +run IN (SELECT id FROM runs WHERE {2}){3} ORDER "
        "BY {1}.id DESC LIMIT ?",
        expressions, table(), of_runs, of_rows);
  }
};

void print_results(Store& store, const Query& query, bool as_json) {
  Record record;
  for (const Column& column : columns_of(query.table()))
    record.push_back({column.key, column.title, {}, column.format});
  RowPrinter printer("xstune", query.table(), record,
                     query.csv ? RowPrinter::Form::csv
                     : as_json ? RowPrinter::Form::json
                               : RowPrinter::Form::text);
  Row values;
  const std::string sql = query.sql(values);
  long count = 0;
  store.for_each(sql, values, [&](const Row& row) {
    if (++count > query.limit && !query.all) return;
    for (std::size_t index = 0; index < row.size(); ++index) {
      record[index].value = record[index].key == "right" ? Value(whole_of(row[index]) != 0) : row[index];
    }
    printer.add(record);
  });
  printer.finish();
  if (count == 0) say("nothing recorded matches");
  if (count > query.limit && !query.all)
    say(formatted("these are the newest {} rows; --limit N or --all gives more", query.limit));
}

}  // namespace

Exit results_command(int argc, char** argv) {
  CommandLine command_line("xstune results", "Lists recorded measurements, newest first.",
                           "  xstune results --shape 23x23x23 --device H100\n  xstune results --runs\n  xstune results "
                           "--all --csv > results.csv\n");
  Query query;
  CommonOptions common;
  command_line.option("--device", "NAME", query.device, "Only devices with this in their name");
  command_line.option("--tool", "NAME", query.tool, "Only this tool's runs");
  command_line.option("--run", query.run, "Only the run with this number");
  command_line.option("--routine", "NAME", query.routine,
                      "Only smm, transpose, gemm-METHOD, transfer, latency, overlap, check or limit");
  command_line.option("--shape", "CASE", query.shape, "Only this shape or case");
  command_line.option("--type", "s|d|c|z", query.type, "Only this element type");
  command_line.option("--variant", "NAME", query.variant, "Only this variant");
  command_line.flag("--runs", query.runs, "List the runs");
  command_line.flag("--trials", query.trials, "List the tuning trials");
  command_line.option("--limit", query.limit, "At most this many rows (default 1000)");
  command_line.flag("--all", query.all, "No limit");
  command_line.flag("--csv", query.csv, "Print CSV");
  common.add_store_options_to(command_line);
  if (!command_line.parse(argc, argv)) return Exit::done;
  if (query.csv && common.json) refuse("choose one of --csv and --json");
  Store store = open_store(common);
  print_results(store, query, common.json);
  return Exit::done;
}

}  // namespace xs::apps

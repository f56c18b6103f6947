// The tables of `xstune results`.
#include "results/case_key.hpp"
#include "results/store.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace xs::apps {
namespace {

// A Field, and the SQL expression for its value.
struct Column {
  const char* key;
  const char* title;
  std::string expression;
  const char* format = "{}";
};

// SQL for the two parts of a recorded problem.
std::string before_workload() {
  return formatted(
      "CASE routine WHEN 'smm' THEN substr(problem, 1, instr(problem || '{0}', '{0}') - 1) ELSE problem END",
      kBeforeWorkload);
}
std::string workload_alone() {
  return formatted("nullif(substr(problem, length({} || '{}') + 1), '')", before_workload(), kBeforeWorkload);
}

std::string numbers_of_runs_on(const std::vector<RunRow>& runs, const std::string& device) {
  const std::optional<int> index = parse_device_index(device);
  std::vector<std::string> numbers;
  for (const RunRow& run : runs) {
    if (index ? run.identity.index == *index : run.is_on(device) || contains_ignoring_case(run.device, device))
      numbers.push_back(std::to_string(run.number));
  }
  return joined(numbers, ",");
}

std::vector<Column> own_columns_of(const std::string& table) {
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
                                 {"case", "case", table == "trials" ? "problem" : before_workload()},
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

// New columns go to the end, since scripts read the CSV by position.
std::vector<Column> columns_of(const std::string& table) {
  std::vector<Column> columns = own_columns_of(table);
  columns.insert(columns.end(), {{"device_index", "index", "device_index"},
                                 {"pci_address", "", "nullif(pci_address, '')"},
                                 {"uuid", "", "nullif(uuid, '')"},
                                 {"label", "label", "label"}});
  if (table == "measurements")
    columns.insert(columns.end(), {{"message", "", "message"}, {"workload", "workload", workload_alone()}});
  return columns;
}

}  // namespace

Record Listing::header() const {
  Record record;
  for (const Column& column : columns_of(table)) record.push_back({column.key, column.title, {}, column.format});
  return record;
}

void Store::list(const Listing& listing, long limit, const RecordVisitor& visit) {
  std::string of_runs = "1", of_rows;
  Row values;
  const auto require = [&](std::string& conditions, const std::string& condition, const Value& value) {
    if (value == Value(std::string()) || value == Value(0L)) return;
    conditions += formatted(" AND {}", condition);
    values.push_back(value);
  };
  if (!listing.device.empty()) of_runs = formatted("id IN ({})", numbers_of_runs_on(runs(), listing.device));
  require(of_runs, "tool = lower(?)", listing.tool);
  require(of_runs, "host = ? COLLATE NOCASE", listing.host);
  require(of_runs, "label = ?", listing.label);
  require(of_runs, "started_at >= ?", listing.since);
  require(of_runs, "started_at <= ?", listing.until);
  require(of_runs, "id = ?", long{listing.run});
  require(of_rows, listing.table == "trials" ? "family = lower(?)" : "routine = lower(?)", listing.routine);
  require(of_rows, "type = lower(?)", listing.type);
  require(of_rows, (listing.table == "trials" ? "problem" : before_workload()) + " = ? COLLATE NOCASE", listing.shape);
  require(of_rows, "variant = lower(?)", listing.variant);
  values.emplace_back(limit);

  std::vector<std::string> expressions;
  for (const Column& column : columns_of(listing.table)) expressions.emplace_back(column.expression);
  // CROSS JOIN and +run make SQLite walk the table backwards and stop at the limit, with nothing to sort.
  const std::string rows =
      listing.table == "runs"
          ? "runs WHERE " + of_runs
          : formatted("{} CROSS JOIN runs ON runs.id = run WHERE +run IN (SELECT id FROM runs WHERE {})", listing.table,
                      of_runs);
  Record record = listing.header();
  for_each(formatted("SELECT {} FROM {}{} ORDER BY {}.id DESC LIMIT ?", joined(expressions, ", "), rows, of_rows,
                     listing.table),
           values, [&](const Cursor& row) {
             auto field = record.begin();
             for (Value& value : row.values()) {
               field->value = field->key == "right" ? Value(value != Value(0L)) : std::move(value);
               ++field;
             }
             visit(record);
           });
}

}  // namespace xs::apps

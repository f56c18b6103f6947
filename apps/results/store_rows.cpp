// Writes and reads the store's rows as structs.
#include <cmath>

#include "results/store.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace xs::apps {
namespace {

using Cursor = Store::Cursor;

// The + keeps SQLite from using the index on `run`, so that it walks the table in order and can stop at a limit.
constexpr const char* kOnDevice = "+run IN (SELECT id FROM runs WHERE device = ?1)";
constexpr const char* kRightMeasurements = "measurements WHERE is_right AND seconds > 0";
constexpr const char* kWinners = "SELECT winners.*, device FROM winners JOIN runs ON runs.id = run";

Value finite_or_null(std::optional<double> value) { return value && std::isfinite(*value) ? Value(*value) : Value(); }

RunRow run_of(const Cursor& row) {
  const auto index = row.optional_real("device_index") ? std::optional(row.whole("device_index")) : std::nullopt;
  return {row.text("uid"),     row.text("tool"),
          row.text("version"), row.text("command"),
          row.text("job"),     row.text("host"),
          row.text("device"),  row.text("platform"),
          row.text("driver"),  row.text("started_at"),
          row.text("label"),   {index, row.text("pci_address"), row.text("uuid")},
          row.whole("id"),     !row.text("finished_at").empty()};
}

RecordedDevice device_of(const Cursor& row) {
  return {row.text("device"), row.text("driver"), row.whole("runs"), row.text("latest")};
}

Measurement measurement_of(const Cursor& row) {
  return {.routine = row.text("routine"),
          .type = row.text("type"),
          .problem = row.text("problem"),
          .size = row.whole("size"),
          .variant = row.text("variant"),
          .parameters = row.text("parameters"),
          .origin = row.text("origin"),
          .timing = {row.real("seconds"), row.real("spread"), static_cast<int>(row.whole("repeats"))},
          .flops = row.real("flops"),
          .bytes = row.real("bytes"),
          .error = row.optional_real("error"),
          .is_right = row.whole("is_right") != 0,
          .message = row.text("message")};
}

TrialRow trial_of(const Cursor& row) {
  return {row.text("family"),           row.text("type"),       row.text("problem"),
          row.text("variant"),          row.text("parameters"), row.text("status"),
          row.optional_real("seconds"), row.text("message"),    row.real("elapsed")};
}

WinnerRow winner_of(const Cursor& row) {
  return {row.text("family"),
          row.text("type"),
          row.text("problem"),
          row.text("variant"),
          row.text("parameters"),
          row.real("seconds"),
          row.optional_real("default_seconds"),
          row.real("flops"),
          row.text("tuned_at"),
          row.optional_real("gain"),
          row.whole("is_installed") != 0,
          row.whole("run"),
          row.text("device")};
}

}  // namespace

long Store::start_run(const RunRow& run) {
  execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?)",
          {run.uid, run.tool, run.version, run.command, run.job, run.host, run.device, run.platform, run.driver,
           run.started_at, run.label, run.identity.index ? Value(*run.identity.index) : Value(),
           run.identity.pci_address, run.identity.uuid});
  long number = 0;
  for_each("SELECT last_insert_rowid() AS id", {}, [&](const Cursor& row) { number = row.whole("id"); });
  return number;
}

void Store::finish_run(long run, const std::string& time) {
  execute("UPDATE runs SET finished_at = ? WHERE id = ?", {time, run});
}

// `values` are the table's columns after `position`.
void Store::append(const char* table, long run, Row values) {
  const std::string marks = joined(std::vector<std::string>(values.size(), "?"), ", ");
  Row bound = {run};
  bound.insert(bound.end(), values.begin(), values.end());
  execute(formatted("INSERT INTO {0} SELECT NULL, ?1, coalesce(max(position), 0) + 1, {1} FROM {0} WHERE run = ?1",
                    table, marks),
          bound);
}

void Store::add(long run, const Measurement& measurement) {
  const Measurement& m = measurement;
  append("measurements", run,
         {m.routine, m.type, m.problem, m.size, m.variant, m.origin, m.parameters, m.timing.seconds, m.timing.spread,
          long{m.timing.repeats}, m.flops, m.bytes, finite_or_null(m.error), m.is_right, m.message});
}

void Store::add(long run, const TrialRow& trial) {
  append("trials", run,
         {trial.family, trial.type, trial.problem, trial.variant, trial.parameters, trial.status,
          finite_or_null(trial.seconds), trial.message, trial.elapsed});
}

void Store::add(long run, const WinnerRow& winner) {
  append("winners", run,
         {winner.family, winner.type, winner.problem, winner.variant, winner.parameters, winner.seconds,
          finite_or_null(winner.default_seconds), winner.flops, winner.tuned_at, finite_or_null(winner.gain),
          winner.is_installed});
}

std::vector<RunRow> Store::runs() {
  return collect("SELECT * FROM runs ORDER BY started_at DESC, id DESC", {}, run_of);
}

std::set<std::string> Store::hosts() {
  std::set<std::string> hosts;
  for_each("SELECT host FROM runs", {}, [&](const Cursor& row) { hosts.insert(row.text("host")); });
  return hosts;
}

// With max(), SQLite takes the other columns from the row of the maximum.
std::vector<RecordedDevice> Store::devices(const std::string& part_of_name) {
  return collect(
      "SELECT device, driver, count(*) AS runs, max(started_at) AS latest FROM runs "
      "WHERE instr(lower(device), lower(?)) > 0 GROUP BY device ORDER BY latest DESC",
      {part_of_name}, device_of);
}

void Store::visit_device(const std::string& device, long limit, const MeasurementVisitor& visit) {
  for_each(formatted("SELECT * FROM {} AND {} ORDER BY id DESC LIMIT ?2", kRightMeasurements, kOnDevice),
           {device, limit}, [&](const Cursor& row) { visit(measurement_of(row)); });
}

void Store::visit_run(long run, long limit, const MeasurementVisitor& visit) {
  for_each("SELECT * FROM measurements WHERE run = ? ORDER BY position DESC LIMIT ?", {run, limit},
           [&](const Cursor& row) { visit(measurement_of(row)); });
}

std::vector<Measurement> Store::latest_sweep(const std::string& device) {
  const std::string emulated = formatted("routine LIKE 'gemm-%' AND {}", kOnDevice);
  return collect(
      formatted("SELECT *, max(id) FROM {0} AND {1} AND origin != 'guard' AND (type, problem) = "
                "(SELECT type, problem FROM measurements WHERE {1} AND origin = 'fixed' ORDER BY id DESC LIMIT 1) "
                "GROUP BY routine, size ORDER BY size LIMIT 100",
                kRightMeasurements, emulated),
      {device}, measurement_of);
}

std::vector<WinnerRow> Store::winners() {
  return collect(formatted("{} ORDER BY winners.id", kWinners), {}, winner_of);
}

std::vector<TrialRow> Store::timed_trials(const WinnerRow& winner) {
  return collect("SELECT * FROM trials WHERE run = ? AND type = ? AND problem = ? AND seconds > 0 ORDER BY position",
                 {winner.run, winner.type, winner.problem}, trial_of);
}

InterruptedWork Store::interrupted_work(const std::string& job) {
  const char* interrupted =
      "run IN (SELECT id FROM runs WHERE job = ?1 AND "
      "id > (SELECT coalesce(max(id), 0) FROM runs WHERE job = ?1 AND finished_at IS NOT NULL))";
  InterruptedWork work{collect(formatted("{} WHERE {}", kWinners, interrupted), {job}, winner_of),
                       collect(formatted("SELECT * FROM trials WHERE {} ORDER BY id", interrupted), {job}, trial_of)};
  for_each(formatted("SELECT max(elapsed) AS spent FROM trials WHERE {} GROUP BY run", interrupted), {job},
           [&](const Cursor& row) { work.seconds += row.real("spent"); });
  return work;
}

}  // namespace xs::apps

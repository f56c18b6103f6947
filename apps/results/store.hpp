// The SQLite file that all tools write. docs/formats.md describes its tables. All SQL is in store*.cpp.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cases/measurement.hpp"
#include "cli/report.hpp"
#include "results/rows.hpp"

namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

namespace xs::apps {

using Row = std::vector<Value>;

// Step i takes a file from version i to version i + 1. A released step never changes.
std::span<const char* const> schema_steps();

// For commands that write a file, so that swapped arguments do not overwrite a database.
void refuse_to_replace_database(const std::filesystem::path& path);

// What `xstune results` lists. A filter that is empty or 0 lets every row pass.
struct Listing {
  std::string table = "measurements";  // or "runs" or "trials"
  std::string device, tool, routine, type, shape, variant;
  std::string host, label;
  std::string since, until;  // as timestamp() gives them; both are included
  int run = 0;

  // The fields of its records, without values.
  [[nodiscard]] Record header() const;
};

// Every failure is a UsageError that names the file. A corrupt, foreign or newer file is never written. Reading
// leaves an older file as it is.
class Store {
 public:
  // `unshared` writes without locks, to a file that no other process opens.
  enum class Access { read, write, unshared };
  using MeasurementVisitor = std::function<void(const Measurement&)>;
  static constexpr long kNoLimit = -1;

  // An empty path gives an empty store in memory. `name` stands for the path in messages.
  Store(const std::filesystem::path& path, Access access, std::span<const char* const> steps = schema_steps(),
        const std::string& name = "");

  // Returns the run's number.
  long start_run(const RunRow& run);
  void finish_run(long run, const std::string& time);
  void add(long run, const Measurement& measurement);
  void add(long run, const TrialRow& trial);
  void add(long run, const WinnerRow& winner);
  // Adds the rows that only `other` has, and returns their number.
  long merge(Store& other);
  // The same for the runs alone, without their rows.
  long merge_runs(Store& other);
  // Renumbers the runs, and their rows, in the order in which they began.
  void number_by_start();

  // Newest first.
  std::vector<RunRow> runs();
  std::set<std::string> hosts();
  // The most recently used first.
  std::vector<RecordedDevice> devices(const std::string& part_of_name);
  // The measurements with a right result, newest first.
  void visit_device(const std::string& device, long limit, const MeasurementVisitor& visit);
  // Also those with a wrong result or without a time.
  void visit_run(long run, long limit, const MeasurementVisitor& visit);
  // The emulated GEMM that was last run with a fixed count: its latest result for each method and count, by count.
  std::vector<Measurement> latest_sweep(const std::string& device);
  // Oldest first.
  std::vector<WinnerRow> winners();
  // The trials that led to the winner and have a time, in order.
  std::vector<TrialRow> timed_trials(const WinnerRow& winner);
  InterruptedWork interrupted_work(const std::string& job);
  // Newest first.
  void list(const Listing& listing, long limit, const RecordVisitor& visit);

  // Plain SQL. Users' text goes into `values`, never into `sql`.
  std::vector<Row> select(const std::string& sql, const Row& values = {});
  void execute(const std::string& sql, const Row& values = {});
  void in_transaction(const std::function<void()>& body);

  // The current row of a query, read by column name. Null reads as 0 or "".
  struct Cursor {
    [[nodiscard]] std::string text(const char* column) const;
    [[nodiscard]] long whole(const char* column) const;
    [[nodiscard]] double real(const char* column) const;
    [[nodiscard]] std::optional<double> optional_real(const char* column) const;
    [[nodiscard]] Row values() const;

    SQLite::Statement& statement;
  };

 private:
  void for_each(const std::string& sql, const Row& values, const std::function<void(const Cursor&)>& visit);
  template <class T>
  std::vector<T> collect(const std::string& sql, const Row& values, T (*read)(const Cursor&)) {
    std::vector<T> rows;
    for_each(sql, values, [&](const Cursor& row) { rows.push_back(read(row)); });
    return rows;
  }
  void append(const char* table, long run, Row values);
  long copy_rows(Store& other, const std::string& table);
  long check_version(std::size_t newest);
  void migrate(std::span<const char* const> steps);

  std::string name_;
  std::shared_ptr<SQLite::Database> database_;
};

}  // namespace xs::apps

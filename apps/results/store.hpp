// The SQLite file that all tools write. docs/formats.md describes its tables.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/report.hpp"

namespace SQLite {
class Database;
}

namespace xs::apps {

using Row = std::vector<Value>;

// Null counts as 0 or "".
double number_of(const Value& value);
long whole_of(const Value& value);
std::string string_of(const Value& value);

// Step i takes a file from version i to version i + 1. A released step never changes.
std::span<const char* const> schema_steps();

// For commands that write a file: a slip of the arguments must not cost a database.
void refuse_to_replace_database(const std::filesystem::path& path);

// Every failure is a UsageError that names the file. A corrupt, foreign or newer file is never written.
class Store {
 public:
  // `unshared` writes without locks, to a file that no other process opens.
  enum class Access { read, write, unshared };

  // An empty path gives an empty store in memory. `name` stands for the path in messages.
  Store(const std::filesystem::path& path, Access access, std::span<const char* const> steps = schema_steps(),
        const std::string& name = "");

  // Users' text goes into `values`, never into `sql`.
  void for_each(const std::string& sql, const Row& values, const std::function<void(const Row&)>& visit);
  std::vector<Row> select(const std::string& sql, const Row& values = {});
  // Returns the number of rows changed.
  long execute(const std::string& sql, const Row& values = {});
  void in_transaction(const std::function<void()>& body);

  // Adds what `other` has and this lacks. Returns the number of new rows.
  long merge(Store& other);
  // Numbers the runs, and their rows, in the order in which they began.
  void number_by_start();

 private:
  long check_version(std::size_t newest);
  void migrate(std::span<const char* const> steps);

  std::string name_;
  std::shared_ptr<SQLite::Database> database_;
};

}  // namespace xs::apps

#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "cases/limits.hpp"
#include "cases/measurement.hpp"
#include "cli/tool.hpp"
#include "results/shared_files.hpp"

namespace xs::apps {

// --db, or the user's results.db; empty if there is no home.
std::filesystem::path store_path(const CommonOptions& options);
// For reading. The user's own store may not exist yet; one that --db names must.
Store open_store(const CommonOptions& options);

// UTC in ISO 8601.
std::string timestamp();

// Writes one run of a tool, a committed row at a time. If the store fails, that is said once and the tool
// goes on without it: the measurement is worth more than its record.
class Recorder {
 public:
  // `job` names work that a later run may resume.
  Recorder(const CommonOptions& options, const DeviceInfo& device, const std::string& job = "");

  void add(const Measurement& measurement);
  void add(const Limits& limits, ElementType type);
  // `values` are the table's columns after `position`.
  void add_row(const std::string& table, Row values);
  // What this rank or array task has recorded so far, on any host. Empty if nothing is being recorded.
  [[nodiscard]] Store history() const;

  // Marks the run as complete. A store that --db named and that failed turns `done` into `bad_usage`.
  Exit finish(Exit status);

 private:
  void attempt(const std::function<void()>& body);

  std::filesystem::path path_;
  std::optional<StoreWriter> store_;
  bool is_named_;
  bool has_failed_ = false;
  long run_ = 0;
  std::map<std::string, long> positions_;
};

}  // namespace xs::apps

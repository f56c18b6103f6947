#pragma once

#include <filesystem>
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

// The time now, as UTC in ISO 8601.
std::string timestamp();

// Records one run of a tool, whose reports then give its number, and commits each row at once. If the store fails, the
// tool says so once and goes on measuring without it.
class Recorder {
 public:
  // `job` names work that a later run may resume.
  Recorder(const CommonOptions& options, const DeviceInfo& device, const std::string& job = "");

  void add(const Measurement& measurement);
  void add(const Limits& limits, ElementType type);
  void add_trial(const TrialRow& trial);
  void add_winner(const WinnerRow& winner);
  [[nodiscard]] bool is_recording() const { return store_.has_value(); }
  // What this rank or array task has recorded so far, on any host. Empty if nothing is being recorded.
  [[nodiscard]] Store history() const;

  // Marks the run as complete, and returns the exit status: `status`, or bad_usage if only the file of --db failed.
  Exit finish(Exit status);

 private:
  void attempt(const std::function<void()>& body);

  std::filesystem::path path_;
  std::optional<StoreWriter> store_;
  bool is_named_;
  bool has_failed_ = false;
  long run_ = 0;
};

}  // namespace xs::apps

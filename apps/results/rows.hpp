// The rows of the results database, beside Measurement. docs/formats.md describes the columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace xs::apps {

struct RunRow {
  std::string uid, tool, version, command, job, host, device, platform, driver, started_at;
};

struct TrialRow {
  std::string family, type, problem, variant, parameters, status;
  std::optional<double> seconds;
  std::string message;
  double elapsed = 0;
};

struct WinnerRow {
  std::string family, type, problem, variant, parameters;
  double seconds = 0;
  std::optional<double> default_seconds;
  double flops = 0;
  std::string tuned_at;
  // These two are filled in on reading.
  long run = 0;
  std::string device{};
};

struct RecordedDevice {
  std::string name, driver;
  long runs = 0;
  std::string last_started_at;
};

// What the runs of a job have done since the last one that finished.
struct InterruptedWork {
  std::vector<WinnerRow> winners;
  std::vector<TrialRow> trials;
  double seconds = 0;
};

}  // namespace xs::apps

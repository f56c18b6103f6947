// The rows of the results database, beside Measurement. docs/formats.md describes the columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/device_identity.hpp"
#include "support/text.hpp"

namespace xs::apps {

struct RunRow {
  std::string uid, tool, version, command, job, host, device, platform, driver, started_at;
  std::string label{};
  DeviceIdentity identity{};
  // These two are filled in on reading.
  long number = 0;
  bool has_finished = false;

  [[nodiscard]] bool is_tuning() const { return !job.empty(); }
  // Whether `name` is the device's whole name, HOST:INDEX, its PCI address or its UUID.
  [[nodiscard]] bool is_on(const std::string& name) const {
    const std::string lower = lowercase(name);
    return lowercase(device) == lower || identity.is_named_by(name) ||
           (identity.index && lowercase(location()) == lower);
  }

  // "node7:1"; only the host if the device's index was not recorded.
  [[nodiscard]] std::string location() const {
    return identity.index ? host + ':' + std::to_string(*identity.index) : host;
  }
  // The same for all runs on one physical device, whose index may differ from one batch job to the next.
  [[nodiscard]] std::string device_key() const {
    const std::string bus = identity.uuid + identity.pci_address;
    return host + '\n' + device + '\n' + (bus.empty() ? std::to_string(identity.index.value_or(0)) : bus);
  }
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
  std::optional<double> gain{};  // the confirmed speed-up over what applies without it; empty if that had failed
  bool is_installed = true;      // it was meant for the user's folder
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

// What the report shows across devices and over time: failed checks, outliers among like devices, and history.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/case_key.hpp"
#include "results/noise.hpp"
#include "results/store.hpp"

namespace xs::apps {

// Older measurements are left out, which keeps the report quick to make however large the store is.
inline constexpr long kMeasurementsInOverview = 100000;

struct Failure {
  const RunRow* run;
  Measurement measurement;
  bool has_passed_since;
};

// One case on one device.
struct CaseHistory {
  struct Sample {
    const RunRow* run;
    Timing timing;
  };

  std::vector<Sample> samples;  // newest first
  double flops = 0, bytes = 0;
  // The latest result is the median of this many samples: the runs of one label on one day.
  std::size_t repeats = 0;
  Timing latest{};
  // B is the latest result. Empty where there is nothing to hold it against.
  std::optional<Change> against_earlier{}, against_like_devices{};
};

struct DeviceHistory {
  const RunRow* latest;
  std::map<CaseKey, CaseHistory> cases{};
};

// Slower beyond the noise, and by more than `xstune compare` lets pass by default.
bool is_outlier(const std::optional<Change>& change);

class Overview {
 public:
  Overview(Store& store, const std::string& part_of_name);
  Overview(const Overview&) = delete;
  Overview& operator=(const Overview&) = delete;
  ~Overview() = default;

  // The latest of each case and device, newest first.
  [[nodiscard]] const std::vector<Failure>& failures() const { return failures_; }
  // By name, host and index.
  [[nodiscard]] const std::vector<DeviceHistory>& devices() const { return devices_; }

 private:
  void read(Store& store);
  void compare_like_devices();

  std::vector<RunRow> runs_;  // all else points into it
  std::vector<Failure> failures_;
  std::vector<DeviceHistory> devices_;
};

}  // namespace xs::apps

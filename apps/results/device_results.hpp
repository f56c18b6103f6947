// What the HTML report shows of each device.
#pragma once

#include <string>
#include <vector>

#include "results/store.hpp"

namespace xs::apps {

// Older measurements are left out, which keeps the report quick to make however large the store is.
inline constexpr long kNewestMeasurements = 20000;

struct DeviceResults {
  struct Search {
    WinnerRow winner;
    std::vector<TrialRow> trials;
  };

  RecordedDevice device;
  std::vector<Measurement> latest;  // one for each case, sorted by routine, type, problem and size
  std::vector<Measurement> sweep;   // of emulated GEMM, sorted by count
  std::vector<WinnerRow> winners;   // the latest for each problem, fastest first
  std::vector<Search> searches;     // newest first
};

// The most recently used devices that have `part_of_name` in their name.
std::vector<DeviceResults> results_by_device(Store& store, const std::string& part_of_name);

}  // namespace xs::apps

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cases/measurement.hpp"

namespace xs::apps {

class Store;

// A stack that is not the usual one of its shape is recorded as "13x5x7 / scattered". No file's name has a slash.
inline constexpr const char* kBeforeWorkload = " / ";
std::string with_workload(const std::string& shape, const std::string& workload);
// The workload of a stack with a job's mean run of equal C. Empty for 0, which gives the usual stack.
std::string workload_of_c_runs(double c_run_length);

// What makes two measurements comparable. The variant is no part of it, since falling back to a slower one is a
// slowdown like any other. Only self-tests, which run each variant alone, are told apart by it.
struct CaseKey {
  explicit CaseKey(const Measurement& m);

  auto operator<=>(const CaseKey&) const = default;

  // The workload, and the occurrence if it is not the first: "scattered #2".
  [[nodiscard]] std::string detail() const;

  std::string routine, type, problem;
  long size;
  std::string workload;
  int occurrence = 1;  // in its run, which may measure two files of one name, say
};

// The last `limit` measurements of a run, each under a key of its own. Newest first.
std::vector<std::pair<CaseKey, Measurement>> keyed_measurements(Store& store, long run, long limit);

// A device's limits are recorded for the roofline, and are no cases.
inline bool is_case(const Measurement& m) { return m.routine != "limit"; }
inline bool has_time(const Measurement& m) { return m.is_right && m.timing.repeats > 0 && m.timing.seconds > 0; }

}  // namespace xs::apps

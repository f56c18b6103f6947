// The gates of upstream's benchmark: CHECK_DEV is the least GFLOP/s of each shape, and CHECK_H2D the least GB/s of a
// copy from pinned memory.
#pragma once

#include "cases/measurement.hpp"
#include "cli/report.hpp"
#include "results/recorder.hpp"

namespace xs::apps {

class Gates {
 public:
  // Reads the environment. Throws UsageError.
  explicit Gates(bool measures_transposes);

  void check(const Measurement& result);
  // Measures the copy, if it is gated.
  void check_copy(Stream& stream, Recorder& recorder);
  // Adds the verdicts to the report, and returns whether all have passed.
  bool conclude(Report& report) const;

 private:
  void judge(const char* gate, const std::string& name, double rate, double least, const char* unit, bool is_right);

  double least_gflops_, least_gbytes_;
  std::vector<Record> verdicts_;
  std::vector<std::string> failures_;
};

}  // namespace xs::apps

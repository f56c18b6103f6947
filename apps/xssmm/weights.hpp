// What the measured shapes mean for the job whose profile named them.
#pragma once

#include <string>
#include <vector>

#include "cases/measurement.hpp"
#include "cli/report.hpp"
#include "io/job_profile.hpp"

namespace xs::apps {

class Weights {
 public:
  void add(const ProfileTotals& in_job, const Measurement& result);
  // Adds nothing if no shape came from a profile.
  void add_to(Report& report) const;

 private:
  struct Shape {
    std::string name;
    double job_seconds, seconds, flops;  // of all the job's stacks: as profiled, and at the measured rate
  };

  std::vector<Shape> shapes_;
};

}  // namespace xs::apps

// A job's usage profile, of any version. The files of its ranks add up.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "smm/problem.hpp"

namespace xs::apps {

struct ProfileTotals {
  double calls = 0, flops = 0, bytes = 0;
  double seconds = 0;  // on the device; of a call that was left to the host, there
  double host_seconds = 0, background_seconds = 0;

  ProfileTotals& operator+=(const ProfileTotals& other);
};

struct ProfiledRoutine {
  std::string routine, device, type, shape, variant;
  auto operator<=>(const ProfiledRoutine&) const = default;

  [[nodiscard]] bool is_copy() const;
};

// The stacks of one problem. Sizes and run lengths are averaged by time.
struct ProfiledStacks {
  smm::Problem problem;
  ProfileTotals totals{};
  int size = 0;
  double c_run_length = 0;
};

struct JobProfile {
  int processes = 0;
  double process_seconds = 0;    // their lifetimes together; 0 unless all files tell
  double inside_seconds = 0;     // of those, with a thread inside the library
  bool is_of_version_1 = false;  // which has no times of the host
  std::map<ProfiledRoutine, ProfileTotals> routines;
  std::vector<ProfiledStacks> stacks;  // the longest time first
  // By activity and name.
  std::map<std::pair<std::string, std::string>, ProfileTotals> activities;
  // By routine and reason.
  std::map<std::pair<std::string, std::string>, ProfileTotals> left_to_host;
};

// Each path stands for the files of the latest job that wrote to it. Throws UsageError.
JobProfile read_job_profile(const std::vector<std::string>& paths);

}  // namespace xs::apps

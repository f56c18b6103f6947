// What there is to tune in a profile.
#pragma once

#include <string>
#include <vector>

#include "cases/case.hpp"
#include "io/job_profile.hpp"

namespace xs::apps {

// The problems whose parameters decide a routine's speed, or else why there are none.
struct Tunability {
  std::string family{};
  std::vector<std::string> problems{};
  std::string why_not{};
};

Tunability tunability_of(const ProfiledRoutine& key, const JobProfile& profile);

// Weighted by their time on the device, at one on average like a named shape. Says what it leaves out, and why.
std::vector<Target> targets_in(const JobProfile& profile);

}  // namespace xs::apps

// Whether a case has really become slower. The rounds of one process agree far better than two processes do, so the
// noise is estimated from repeated runs, of which each counts as one sample.
#pragma once

#include <vector>

#include "cases/timing.hpp"

namespace xs::apps {

// Callers keep to this many samples of a side, since every pair of them is looked at.
inline constexpr std::size_t kMostSamples = 20;

// A slowdown that passes unless the user sets another limit.
inline constexpr double kUsualSlowdownPercent = 5;

struct Change {
  double a_seconds = 0, b_seconds = 0;  // the medians of the runs
  double noise = 0;                     // the share by which they may differ without a cause

  [[nodiscard]] double slowdown() const { return b_seconds / a_seconds - 1; }
  [[nodiscard]] bool is_slower() const { return b_seconds > a_seconds * (1 + noise); }
  [[nodiscard]] bool is_faster() const { return a_seconds > b_seconds * (1 + noise); }
};

double median_seconds(const std::vector<Timing>& runs);

// Each side has a positive timing for each of its runs, and at least one.
Change change_between(const std::vector<Timing>& a, const std::vector<Timing>& b);

}  // namespace xs::apps

#include "results/noise.hpp"

#include <algorithm>
#include <cmath>

namespace xs::apps {
namespace {

// The standard deviation between processes that is assumed until repeated runs show another, and its weight in runs.
constexpr double kAssumedScatter = 0.02, kWeightOfAssumption = 2;
// In standard errors. A nightly job judges dozens of cases, each from an estimate of the scatter that may be too low.
constexpr double kMargin = 4;
// However restless a device is, twice the time is never put down to noise.
constexpr double kMostNoise = 1;

double median_of(std::vector<double> values) { return summarize(std::move(values)).seconds; }

double median_of(const std::vector<Timing>& runs, double (*value_of)(const Timing&)) {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), value_of);
  return median_of(std::move(values));
}

// The standard error of the median of a run's rounds, as a share of it.
double error_within(const Timing& run) {
  constexpr double kQuartileToError = 1.483 * 1.253;
  return kQuartileToError * run.spread / std::sqrt(std::max(1, run.repeats));
}

// The standard deviation of a run, from the distances between the runs of one side. Their mean square is inflated by
// one disturbed run, and their median (Shamos's estimate) by timings that flip between two levels. Either would hide a
// slowdown, so the lower counts.
double scatter_of(const std::vector<Timing>& a, const std::vector<Timing>& b) {
  constexpr double kMedianToDeviation = 1.048;
  std::vector<double> distances;
  double squares = 0;
  for (const std::vector<Timing>* side : {&a, &b}) {
    for (auto one = side->begin(); one != side->end(); ++one) {
      for (auto other = side->begin(); other != one; ++other) {
        const double distance = distances.emplace_back(std::abs(std::log(one->seconds / other->seconds)));
        squares += distance * distance;
      }
    }
  }
  if (distances.empty()) return 0;
  return std::min(std::sqrt(squares / 2 / static_cast<double>(distances.size())),
                  kMedianToDeviation * median_of(distances));
}

}  // namespace

double median_seconds(const std::vector<Timing>& runs) {
  return median_of(runs, [](const Timing& run) { return run.seconds; });
}

Change change_between(const std::vector<Timing>& a, const std::vector<Timing>& b) {
  const auto a_runs = static_cast<double>(a.size()), b_runs = static_cast<double>(b.size());
  const double repeats = a_runs + b_runs - 2, seen = scatter_of(a, b);
  const double assumed = std::max({kAssumedScatter, median_of(a, error_within), median_of(b, error_within)});
  const double variance =
      (repeats * seen * seen + kWeightOfAssumption * assumed * assumed) / (repeats + kWeightOfAssumption);
  return {median_seconds(a), median_seconds(b),
          std::min(kMostNoise, std::expm1(kMargin * std::sqrt(variance * (1 / a_runs + 1 / b_runs))))};
}

}  // namespace xs::apps

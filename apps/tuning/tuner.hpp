#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cases/timing.hpp"
#include "tuning/search.hpp"
#include "tuning/workers.hpp"

namespace xs::apps {

struct Finalist {
  Parameters parameters;
  Timing timing{};
  double error = 0;
};

struct Verdict {
  Finalist winner;
  std::optional<Finalist> defaults;  // empty if they failed
  Work work;
  // The winner's speed-up over the search space's fallback: 1 unless it is a real one, and empty if the fallback
  // failed.
  std::optional<double> gain{};

  [[nodiscard]] bool is_gain() const { return gain != 1.0; }
};

// Tunes targets one after another, and keeps track of how long a batch of compilations takes.
class Tuner {
 public:
  using TrialListener = std::function<void(const Parameters&, const Reply&)>;

  explicit Tuner(Workers& workers) : workers_(workers) {}

  // Runs `search`, which may hold the trials of an interrupted run, until it is exhausted or `deadline` is near.
  // Empty if no candidate was right.
  std::optional<Verdict> tune(const Target& target, const SearchSpace& search_space, Search& search, double deadline,
                              const TrialListener& on_trial);

  // With less time, a search would hardly get past the incumbent and the defaults.
  [[nodiscard]] double shortest_useful_seconds() const { return 3 * compile_seconds_; }

 private:
  Workers& workers_;
  double compile_seconds_ = 0;
};

// Whether `challenger` beat `incumbent` by more than noise could, in rounds that were timed in turn.
bool wins_clearly(const std::vector<double>& challenger, const std::vector<double>& incumbent);

}  // namespace xs::apps

#pragma once

#include <functional>
#include <vector>

#include "runtime/stream/stream.hpp"

namespace xs::apps {

struct Timing {
  double seconds = 0;  // per call: the median of the rounds
  double spread = 0;   // half the range of the middle rounds, as a share of the median
  int repeats = 0;     // rounds
  double fastest = 0;  // per call, in the best round
};

struct TimingEffort {
  int rounds = 7;
  double seconds_per_round = 0.02;
};

double now_in_seconds();

Timing summarize(std::vector<double> seconds_per_call);

// Wall time of `calls` back-to-back calls and one sync, per call.
double time_round(Stream& stream, const std::function<void()>& call, int calls);
// How many calls fill a round, found by running a few.
int calls_per_round(Stream& stream, const std::function<void()>& call, double seconds_per_round);
Timing time_calls(Stream& stream, const std::function<void()>& call, TimingEffort effort = {});

// Throws UsageError for more rounds than anyone would wait for.
void check_repeats(int repeats);

}  // namespace xs::apps

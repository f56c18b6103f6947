// The timing loop of the tools, the tuner and the benchmarks.
#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "runtime/stream/stream.hpp"

namespace xs::apps {

struct Timing {
  double seconds = 0;  // per call: the median of the rounds
  double spread = 0;   // half the interquartile range, as a share of the median
  int repeats = 0;     // rounds
  double fastest = 0;  // per call, in the best round
};

struct TimingEffort {
  int rounds = 7;
  double seconds_per_round = 0.02;  // long enough that the one wait of a round is a small part of it
  int max_calls = 200;              // in a round, which bounds the length of the queue
  bool is_warm = false;             // the call has run before, so that its first timing counts
  double hopeless_seconds = std::numeric_limits<double>::infinity();  // a first round that is slower is the last
};

// Runs that many calls back to back, waits for them, and returns the seconds per call.
using Round = std::function<double(int calls)>;

double now_in_seconds();

double time_round(const std::function<void()>& call, const std::function<void()>& wait, int calls);
Timing summarize(std::vector<double> seconds_per_call);

// Finds how many calls fill a round, and then times the rounds.
Timing time_rounds(const Round& round, const TimingEffort& effort);
Timing time_calls(Stream& stream, const TimingEffort& effort, const std::function<void()>& call);

// Throws UsageError for more rounds than anyone would wait for.
void check_repeats(int repeats);

}  // namespace xs::apps

#include "cases/timing.hpp"

#include <algorithm>
#include <chrono>

#include "support/usage_error.hpp"

namespace xs::apps {

double now_in_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Timing summarize(std::vector<double> seconds_per_call) {
  std::vector<double>& sorted = seconds_per_call;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t last = sorted.size() - 1;
  const double median = (sorted[last / 2] + sorted[last - last / 2]) / 2;
  return {median, (sorted[last - last / 4] - sorted[last / 4]) / 2 / median, static_cast<int>(sorted.size()),
          sorted.front()};
}

double time_round(Stream& stream, const std::function<void()>& call, int calls) {
  const double start = now_in_seconds();
  for (int done = 0; done < calls; ++done) call();
  stream.synchronize();
  return (now_in_seconds() - start) / calls;
}

int calls_per_round(Stream& stream, const std::function<void()>& call, double seconds_per_round) {
  constexpr double kMaxCalls = 200;
  double once = time_round(stream, call, 1);
  if (once < 10 * seconds_per_round) once = time_round(stream, call, 1);  // the first may have been cold
  return static_cast<int>(std::clamp(seconds_per_round / once, 1.0, kMaxCalls));
}

Timing time_calls(Stream& stream, const std::function<void()>& call, TimingEffort effort) {
  const int calls = calls_per_round(stream, call, effort.seconds_per_round);
  std::vector<double> rounds(static_cast<std::size_t>(effort.rounds));
  for (double& round : rounds) round = time_round(stream, call, calls);
  return summarize(rounds);
}

void check_repeats(int repeats) {
  constexpr int kMaxRepeats = 100000;
  if (repeats > kMaxRepeats) refuse("{} repeats are above the limit of {}", repeats, kMaxRepeats);
}

}  // namespace xs::apps

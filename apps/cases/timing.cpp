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

double time_round(const std::function<void()>& call, const std::function<void()>& wait, int calls) {
  const double start = now_in_seconds();
  for (int done = 0; done < calls; ++done) call();
  wait();
  return (now_in_seconds() - start) / calls;
}

Timing time_rounds(const Round& round, const TimingEffort& effort) {
  double once = round(1);
  // A first call may be slow for being the first. It is repeated unless that would take as long as many rounds.
  if (!effort.is_warm && once < 10 * effort.seconds_per_round) once = round(1);
  const auto calls = static_cast<int>(std::clamp<double>(effort.seconds_per_round / once, 1, effort.max_calls));
  std::vector<double> seconds = {effort.is_warm && calls == 1 ? once : round(calls)};
  while (std::ssize(seconds) < effort.rounds && seconds.front() <= effort.hopeless_seconds)
    seconds.push_back(round(calls));
  return summarize(seconds);
}

Timing time_calls(Stream& stream, const TimingEffort& effort, const std::function<void()>& call) {
  const auto wait = [&] { stream.synchronize(); };
  return time_rounds([&](int calls) { return time_round(call, wait, calls); }, effort);
}

void check_repeats(int repeats) {
  constexpr int kMaxRepeats = 100000;
  if (repeats > kMaxRepeats) refuse("{} repeats are above the limit of {}", repeats, kMaxRepeats);
}

}  // namespace xs::apps

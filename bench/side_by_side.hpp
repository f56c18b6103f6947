#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "cases/timing.hpp"

namespace xs::bench {

// A case that throws is reported as failed, and the others still run.
inline auto* add_case(const std::string& name, const std::function<void(benchmark::State&)>& measure) {
  return benchmark::RegisterBenchmark(name.c_str(), [measure](benchmark::State& state) {
    try {
      measure(state);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  });
}

struct Contender {
  std::function<void()> call;
  std::function<void()> wait;

  [[nodiscard]] double seconds_per_call(int calls) const { return apps::time_round(call, wait, calls); }
};

// Times rounds of both in turn, and reports the medians. Returns our seconds per call.
inline double compare(benchmark::State& state, int calls, const Contender& ours, const Contender& peer) {
  static_cast<void>(ours.seconds_per_call(1) + peer.seconds_per_call(1));
  std::vector<double> our_times, peer_times;
  while (state.KeepRunning()) {
    our_times.push_back(ours.seconds_per_call(calls));
    peer_times.push_back(peer.seconds_per_call(calls));
    state.SetIterationTime(our_times.back() * calls);
  }
  const double our_seconds = apps::summarize(our_times).seconds, peer_seconds = apps::summarize(peer_times).seconds;
  state.counters["ours_us"] = 1e6 * our_seconds;
  state.counters["peer_us"] = 1e6 * peer_seconds;
  state.counters["speedup"] = peer_seconds / our_seconds;
  return our_seconds;
}

}  // namespace xs::bench

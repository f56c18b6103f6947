#include "results/device_results.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace xs::apps {
namespace {

// These keep the page quick to open.
constexpr std::size_t kMaxDevices = 8, kMaxCases = 2000, kMaxWinners = 300, kMaxSearches = 8;

std::vector<Measurement> latest_measurements(Store& store, const std::string& device) {
  std::map<std::tuple<std::string, std::string, std::string, long>, Measurement> by_case;
  store.visit_device(device, kNewestMeasurements, [&](const Measurement& m) {
    const bool is_of_sweep = m.origin == "fixed", is_too_many = m.routine == "smm" && by_case.size() >= kMaxCases;
    if (!is_of_sweep && !is_too_many) by_case.try_emplace({m.routine, m.type, m.problem, m.size}, m);
  });
  std::vector<Measurement> latest;
  latest.reserve(by_case.size());
  for (const auto& [key, measurement] : by_case) latest.push_back(measurement);
  return latest;
}

std::vector<WinnerRow> fastest_of_latest(std::vector<WinnerRow> winners) {
  std::ranges::stable_sort(winners, std::greater(), &WinnerRow::tuned_at);
  std::set<std::vector<std::string>> seen;
  std::erase_if(winners, [&](const WinnerRow& w) {
    return !seen.insert({w.family, w.type, w.problem, w.variant}).second;
  });
  std::ranges::stable_sort(winners, std::greater(), [](const WinnerRow& w) { return w.flops / w.seconds; });
  winners.resize(std::min(winners.size(), kMaxWinners));
  return winners;
}

}  // namespace

std::vector<DeviceResults> results_by_device(Store& store, const std::string& part_of_name) {
  std::vector<DeviceResults> all;
  for (const RecordedDevice& device : store.devices(part_of_name)) {
    if (all.size() == kMaxDevices) break;
    std::vector<WinnerRow> winners = store.winners();
    std::erase_if(winners,
                  [&](const WinnerRow& winner) { return winner.device != device.name || winner.seconds <= 0; });
    std::vector<DeviceResults::Search> searches;
    for (auto winner = winners.rbegin(); winner != winners.rend() && searches.size() < kMaxSearches; ++winner)
      searches.push_back({*winner, store.timed_trials(*winner)});
    all.push_back({device, latest_measurements(store, device.name), store.latest_sweep(device.name),
                   fastest_of_latest(winners), searches});
  }
  return all;
}

}  // namespace xs::apps

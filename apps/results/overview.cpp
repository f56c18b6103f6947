#include "results/overview.hpp"

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace xs::apps {
namespace {

constexpr std::size_t kLongestHistory = 120;

void compare_with_earlier(CaseHistory& history) {
  const RunRow& newest = *history.samples.front().run;
  const auto day_of = [](const RunRow& run) { return run.started_at.substr(0, run.started_at.find('T')); };
  std::vector<Timing> latest, earlier;
  for (const auto& [run, timing] : history.samples) {
    const bool is_repeat =
        earlier.empty() && !run->label.empty() && run->label == newest.label && day_of(*run) == day_of(newest);
    std::vector<Timing>& side = run == &newest || is_repeat ? latest : earlier;
    if (side.size() < kMostSamples) side.push_back(timing);
  }
  history.repeats = latest.size();
  history.latest = {median_seconds(latest), latest.front().spread, latest.front().repeats};
  if (!earlier.empty()) history.against_earlier = change_between(earlier, latest);
}

// Each device is held against the others, or against an even choice of them.
void compare_with_each_other(std::vector<CaseHistory*> alike) {
  if (alike.size() < 2) return;
  std::ranges::sort(alike, {}, [](const CaseHistory* one) { return one->latest.seconds; });
  const std::size_t others = alike.size() - 1, count = std::min(others, kMostSamples);
  for (std::size_t own = 0; own < alike.size(); ++own) {
    std::vector<Timing> peers;
    for (std::size_t pick = 0; pick < count; ++pick) {
      const std::size_t other = (2 * pick + 1) * others / (2 * count);
      peers.push_back(alike[other < own ? other : other + 1]->latest);
    }
    alike[own]->against_like_devices = change_between(peers, {alike[own]->latest});
  }
}

}  // namespace

bool is_outlier(const std::optional<Change>& change) {
  return change && change->is_slower() && 100 * change->slowdown() > kUsualSlowdownPercent;
}

Overview::Overview(Store& store, const std::string& part_of_name) : runs_(store.runs()) {
  std::erase_if(runs_, [&](const RunRow& run) { return !contains_ignoring_case(run.device, part_of_name); });
  read(store);
  for (DeviceHistory& device : devices_) {
    for (auto& [key, history] : device.cases) compare_with_earlier(history);
  }
  compare_like_devices();
}

void Overview::read(Store& store) {
  std::map<std::string, DeviceHistory> by_key;
  std::map<std::string, std::set<CaseKey>> passed, failed;
  long left = kMeasurementsInOverview;
  for (auto run = runs_.begin(); run != runs_.end() && left > 0; ++run) {
    const std::string device = run->device_key();
    for (const auto& [key, m] : keyed_measurements(store, run->number, left)) {
      --left;
      if (m.is_right) passed[device].insert(key);
      if (!m.is_right && failed[device].insert(key).second)
        failures_.push_back({&*run, m, passed[device].contains(key)});
      // The tuner times candidates, which programs may never get.
      if (!has_time(m) || run->tool == "xstune") continue;
      CaseHistory& history = by_key.try_emplace(device, DeviceHistory{&*run}).first->second.cases[key];
      if (history.samples.empty()) history.flops = m.flops, history.bytes = m.bytes;
      if (history.samples.size() < kLongestHistory) history.samples.push_back({&*run, m.timing});
    }
  }
  for (auto& [key, device] : by_key) devices_.push_back(std::move(device));
  std::ranges::sort(devices_, {}, [](const DeviceHistory& one) {
    return std::tie(one.latest->device, one.latest->host, one.latest->identity.index);
  });
}

void Overview::compare_like_devices() {
  std::map<std::pair<std::string, CaseKey>, std::vector<CaseHistory*>> groups;
  for (DeviceHistory& device : devices_) {
    for (auto& [key, history] : device.cases) groups[{device.latest->device, key}].push_back(&history);
  }
  for (const auto& [key, alike] : groups) compare_with_each_other(alike);
}

}  // namespace xs::apps

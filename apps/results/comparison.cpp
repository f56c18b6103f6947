#include "results/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace xs::apps {
namespace {

using Outcome = ComparedCase::Outcome;

struct Samples {
  std::vector<Timing> timings{};
  bool is_wrong = false;
  long oldest_run = 0;  // of those that count
};

using Results = std::map<CaseKey, Samples>;

struct DeviceSamples {
  const RunRow* latest = nullptr;
  Results results{};
};

// By RunRow::device_key().
using Devices = std::map<std::string, DeviceSamples>;

Devices read_side(Store& store, const Side& side, const std::string& routine) {
  Devices devices;
  for (const RunRow& run : side.runs) {
    store.visit_run(run.number, Store::kNoLimit, [&, key = run.device_key()](const Measurement& m) {
      if (!is_case(m) || (!routine.empty() && m.routine != routine)) return;
      Samples& samples = devices.try_emplace(key, DeviceSamples{&run}).first->second.results[CaseKey(m)];
      const bool is_same_run = samples.oldest_run == run.number;
      if (!side.has_repeats() && samples.oldest_run != 0 && !is_same_run) return;
      samples.oldest_run = run.number;
      samples.is_wrong = samples.is_wrong || !m.is_right;
      // A tuning times a case twice, and the winner last.
      if (has_time(m) && !is_same_run && samples.timings.size() < kMostSamples) samples.timings.push_back(m.timing);
    });
  }
  return devices;
}

// The samples are dealt out in turn, so that those which are kept come from as many devices as possible.
Results pooled(const Devices& devices, const std::string& name) {
  Results pool;
  for (std::size_t turn = 0; turn < kMostSamples; ++turn) {
    for (const auto& [device_key, device] : devices) {
      if (!name.empty() && device.latest->device != name) continue;
      for (const auto& [key, samples] : device.results) {
        if (turn > 0 && turn >= samples.timings.size()) continue;
        Samples& all = pool[key];
        all.is_wrong = all.is_wrong || samples.is_wrong;
        if (turn < samples.timings.size() && all.timings.size() < kMostSamples)
          all.timings.push_back(samples.timings[turn]);
      }
    }
  }
  return pool;
}

class Reference {
 public:
  explicit Reference(const Devices& devices) : devices_(devices) {}

  const Results& results_for(const RunRow& run) {
    if (const auto same = devices_.find(run.device_key()); same != devices_.end()) return same->second.results;
    const Results& alike = of_name(run.device);
    return alike.empty() ? of_name("") : alike;
  }

  // An empty name stands for all devices.
  const Results& of_name(const std::string& name) {
    if (!pools_.contains(name)) pools_[name] = pooled(devices_, name);
    return pools_[name];
  }

 private:
  const Devices& devices_;
  std::map<std::string, Results> pools_;
};

void match(const Results& a, const Results& b, const std::string& location, std::vector<ComparedCase>& cases) {
  for (const auto& [key, ours] : b) {
    const auto found = a.find(key);
    const Samples theirs = found == a.end() ? Samples() : found->second;
    const Outcome outcome = ours.is_wrong                                    ? Outcome::wrong_in_b
                            : theirs.is_wrong                                ? Outcome::wrong_in_a
                            : found == a.end()                               ? Outcome::only_in_b
                            : theirs.timings.empty() || ours.timings.empty() ? Outcome::checked
                                                                             : Outcome::timed;
    cases.push_back({key, location, outcome, theirs.timings, ours.timings});
    if (outcome == Outcome::timed) cases.back().change = change_between(theirs.timings, ours.timings);
  }
  for (const auto& [key, theirs] : a) {
    if (!b.contains(key)) cases.push_back({key, location, Outcome::missing, theirs.timings});
  }
}

// A GPU that has dropped off the bus leaves no run behind, and shows only in a host's number of devices.
std::vector<std::string> missing_devices(const Devices& a, const Devices& b) {
  const auto indices_by_host = [](const Devices& devices) {
    std::map<std::string, std::set<long>> indices;
    for (const auto& [key, device] : devices)
      indices[device.latest->host].insert(device.latest->identity.index.value_or(0));
    return indices;
  };
  const auto of_a = indices_by_host(a);
  const auto smallest = std::ranges::min_element(of_a, {}, [](const auto& host) { return host.second.size(); });
  std::vector<std::string> locations;
  if (smallest == of_a.end()) return locations;
  for (const auto& [host, present] : indices_by_host(b)) {
    const std::set<long>& expected = of_a.contains(host) ? of_a.at(host) : smallest->second;
    for (const long index : expected) {
      if (present.size() < expected.size() && !present.contains(index))
        locations.push_back(host + ':' + std::to_string(index));
    }
  }
  return locations;
}

}  // namespace

std::vector<ComparedCase> compare(Store& store, const Side& a, const Side& b, const std::string& routine) {
  const Devices of_a = read_side(store, a, routine), of_b = read_side(store, b, routine);
  Reference reference(of_a);
  std::vector<ComparedCase> cases;
  for (const auto& [key, device] : of_b)
    match(reference.results_for(*device.latest), device.results, device.latest->location(), cases);
  if (of_b.empty()) match(reference.of_name(""), {}, b.runs.front().location(), cases);
  const auto covers_hosts = [](const Side& side) {
    return side.kind == Side::Kind::label || side.kind == Side::Kind::host;
  };
  if (covers_hosts(a) && covers_hosts(b)) {
    for (const std::string& location : missing_devices(of_a, of_b)) match(reference.of_name(""), {}, location, cases);
  }
  std::ranges::stable_sort(cases, {},
                           [](const ComparedCase& one) { return std::tie(one.outcome, one.key, one.location); });
  return cases;
}

}  // namespace xs::apps

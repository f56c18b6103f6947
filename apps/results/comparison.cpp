#include "results/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace xs::apps {
namespace {

using Outcome = ComparedCase::Outcome;

struct Samples {
  std::vector<Timing> timings{};
  bool is_wrong = false;
  long newest_run = 0;  // of those that count
};

using Results = std::map<CaseKey, Samples>;

struct DeviceSamples {
  const RunRow* latest = nullptr;
  Results results{};
};

// By RunRow::device_key().
using Devices = std::map<std::string, DeviceSamples>;

class SideReader {
 public:
  SideReader(Store& store, std::string routine) : store_(store), routine_(std::move(routine)) {
    for (const WinnerRow& winner : store.winners()) {
      if (winner.is_installed) saved_.emplace(winner.run, winner.family, winner.type, winner.problem);
    }
  }

  // A run that died must not pass for want of results, nor by those of the run before it.
  Devices read_b(const Side& side) {
    Devices devices;
    std::map<std::pair<std::string, std::string>, bool> has_died;  // the newest run, by device and tool
    for (const RunRow& run : side.runs) {
      const bool is_cut_short = !run.has_finished && !run.is_tuning();
      const auto [newest, is_newest] = has_died.try_emplace({run.device_key(), run.tool}, is_cut_short);
      if (side.is_history() && !is_newest && newest->second && !run.is_tuning()) continue;
      const auto cases = cases_in(side, run);
      if (is_cut_short || (cases.empty() && !side.is_history()))
        devices.try_emplace(run.device_key(), DeviceSamples{&run});
      for (const auto& [key, m] : cases) add(side, run, key, m, devices);
    }
    return devices;
  }

  // Without the results that count in B.
  Devices read_a(const Side& side, const Devices& b) {
    Devices devices;
    for (const RunRow& run : side.runs) {
      const auto same = b.find(run.device_key());
      const auto counts_in_b = [&](const CaseKey& key) {
        return same != b.end() && same->second.results.contains(key) &&
               same->second.results.at(key).newest_run == run.number;
      };
      for (const auto& [key, m] : cases_in(side, run)) {
        if (!counts_in_b(key)) add(side, run, key, m, devices);
      }
    }
    return devices;
  }

 private:
  // Of a tuning only the winners count, and for a host or device only those that its programs get.
  std::vector<std::pair<CaseKey, Measurement>> cases_in(const Side& side, const RunRow& run) {
    auto cases = keyed_measurements(store_, run.number, Store::kNoLimit);
    std::erase_if(cases, [&](const auto& one) {
      const auto& [key, m] = one;
      if (!run.is_tuning()) return !is_case(m);
      return m.origin != "tuned" ||
             (side.is_history() && !saved_.contains({run.number, key.routine, key.type, key.problem}));
    });
    for (auto& [key, m] : cases) key.occurrence = run.is_tuning() ? 1 : key.occurrence;
    return cases;
  }

  void add(const Side& side, const RunRow& run, const CaseKey& key, const Measurement& m, Devices& devices) const {
    if (!routine_.empty() && m.routine != routine_) return;
    Samples& samples = devices.try_emplace(run.device_key(), DeviceSamples{&run}).first->second.results[key];
    if (samples.newest_run != 0 && !side.has_repeats()) return;
    if (samples.newest_run == 0) samples.newest_run = run.number;
    samples.is_wrong = samples.is_wrong || !m.is_right;
    if (has_time(m) && samples.timings.size() < kMostSamples) samples.timings.push_back(m.timing);
  }

  Store& store_;
  std::string routine_;
  std::set<std::tuple<long, std::string, std::string, std::string>> saved_;  // run, family, type and problem
};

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
  SideReader reader(store, routine);
  const Devices of_b = reader.read_b(b), of_a = reader.read_a(a, of_b);
  Reference reference(of_a);
  std::vector<ComparedCase> cases;
  for (const auto& [key, device] : of_b)
    match(reference.results_for(*device.latest), device.results, device.latest->location(), cases);
  if (of_b.empty()) match(reference.of_name(""), {}, b.runs.front().location(), cases);
  if (a.covers_hosts && b.covers_hosts) {
    for (const std::string& location : missing_devices(of_a, of_b)) match(reference.of_name(""), {}, location, cases);
  }
  std::ranges::stable_sort(cases, {},
                           [](const ComparedCase& one) { return std::tie(one.outcome, one.key, one.location); });
  return cases;
}

}  // namespace xs::apps

#include "results/sides.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

using Kind = Side::Kind;
using Runs = std::vector<RunRow>;

constexpr std::array kKinds = {Kind::run, Kind::label, Kind::host, Kind::device};

std::string prefix_of(Kind kind) {
  constexpr std::array kPrefixes = {"run:", "label:", "host:", "device:"};
  return kPrefixes.at(static_cast<std::size_t>(kind));
}

template <class Predicate>
Runs runs_where(const Runs& runs, const Predicate& fits) {
  Runs found;
  std::ranges::copy_if(runs, std::back_inserter(found), fits);
  return found;
}

// With --device all, the last command has left a run for each device, in the order of their indices.
Runs runs_of_last_command(const Runs& runs) {
  Runs found;
  for (const RunRow& run : runs) {
    if (run.host != runs.front().host) continue;
    if (!found.empty() && (run.command != found.back().command || !run.identity.index ||
                           run.identity.index >= found.back().identity.index))
      break;
    found.push_back(run);
  }
  return found;
}

bool is_of_all_devices(const RunRow& run) {
  const std::string words = lowercase(run.command) + ' ';
  return words.find(" --device all ") != std::string::npos || words.find(" --device=all ") != std::string::npos;
}

// The keys of the devices that a host still has: those of its newest `--device all` and of the runs since, but for a
// card whose slot another has taken.
void add_present_devices(const Runs& of_host, std::set<std::string>& keys) {
  const Runs last = runs_of_last_command(runs_where(of_host, is_of_all_devices));
  const auto end = last.empty() ? of_host.end() : std::ranges::find(of_host, last.back().number, &RunRow::number) + 1;
  std::map<std::string, std::string> uuid_in_slot;
  for (auto run = of_host.begin(); run != end; ++run) {
    const auto& [index, pci_address, uuid] = run->identity;
    const std::string slot = pci_address.empty() ? run->location() : pci_address;
    if (uuid.empty() || uuid_in_slot.try_emplace(slot, uuid).first->second == uuid) keys.insert(run->device_key());
  }
}

Runs on_present_devices(const Runs& some, const Runs& all) {
  std::map<std::string, Runs> by_host;
  for (const RunRow& run : all) by_host[run.host].push_back(run);
  std::set<std::string> keys;
  for (const auto& [host, runs] : by_host) add_present_devices(runs, keys);
  return runs_where(some, [&](const RunRow& run) { return keys.contains(run.device_key()); });
}

Runs runs_named_exactly(const Runs& runs, Kind kind, const std::string& name) {
  const std::string lower = lowercase(name);
  if (kind == Kind::run && lower == "last") return runs_of_last_command(runs);
  return runs_where(runs, [&](const RunRow& run) {
    if (kind == Kind::run) return parse_int(name) == run.number;
    if (kind == Kind::label) return run.label == name;
    if (kind == Kind::host) return lowercase(run.host) == lower;
    return run.is_on(name);
  });
}

Runs runs_on_devices_with(const Runs& runs, const std::string& part) {
  Runs found = runs_where(runs, [&](const RunRow& run) { return contains_ignoring_case(run.device, part); });
  for (const RunRow& run : found) {
    if (run.device != found.front().device)
      refuse("'{}' fits both '{}' and '{}'", part, found.front().device, run.device);
  }
  return found;
}

// What a name fits, before any run is left out.
struct Named {
  Kind kind;
  std::string name;
  Runs runs;
};

std::string description_of(const Named& named) {
  const auto& [kind, name, runs] = named;
  const RunRow& latest = runs.front();
  const bool is_one_device =
      std::ranges::all_of(runs, [&](const RunRow& run) { return run.device_key() == latest.device_key(); });
  const std::string device = is_one_device ? formatted("{} ({})", latest.device, latest.location()) : "";
  const std::string on_device = is_one_device ? " on " + device : " on several devices";
  if (kind == Kind::run && runs.size() > 1)
    return formatted("the last {} runs of {}{}", runs.size(), latest.tool, on_device);
  if (kind == Kind::run) return formatted("run {} of {}{}", latest.number, latest.tool, on_device);
  if (kind == Kind::label)
    return formatted("{} run{} labelled '{}'{}", runs.size(), runs.size() > 1 ? "s" : "", name, on_device);
  return formatted("the latest results of {}", is_one_device ? device : name + on_device);
}

Side side_of(Named named, const Runs& all) {
  const auto& [kind, name, runs] = named;
  if (kind == Kind::host || kind == Kind::device) {
    // A card that is gone can still be asked for by what it is, but not by where it was.
    const RunRow& latest = runs.front();
    const bool names_the_card =
        contains_ignoring_case(latest.device, name) || DeviceIdentity{.uuid = latest.identity.uuid}.is_named_by(name);
    if (Runs present = on_present_devices(runs, all); !present.empty()) {
      named.runs = std::move(present);
    } else if (!names_the_card) {
      refuse("'{}' is no longer among the devices of {}; its last run was {}", name, latest.host, latest.number);
    }
  }
  const bool is_last_of_all = kind == Kind::run && lowercase(name) == "last" && is_of_all_devices(runs.front());
  return {kind, description_of(named), runs, kind == Kind::label || kind == Kind::host || is_last_of_all};
}

Named look_up(const Runs& runs, const std::string& name) {
  // A label may itself begin like one of the prefixes.
  const bool is_label = !name.empty() && !runs_named_exactly(runs, Kind::label, name).empty();
  const auto* const said =
      std::ranges::find_if(kKinds, [&](Kind kind) { return !is_label && name.starts_with(prefix_of(kind)); });
  const std::string bare = said == kKinds.end() ? name : name.substr(prefix_of(*said).size());
  if (bare.empty()) refuse("the name of a side is empty");
  const auto may_be = [&](Kind kind) { return said == kKinds.end() || *said == kind; };

  std::vector<Named> fitting;
  for (const Kind kind : kKinds) {
    if (Runs found = may_be(kind) ? runs_named_exactly(runs, kind, bare) : Runs(); !found.empty())
      fitting.push_back({kind, bare, std::move(found)});
  }
  if (fitting.size() > 1) {
    refuse("'{0}' could mean two things; write {1}{0} or {2}{0}", bare, prefix_of(fitting[0].kind),
           prefix_of(fitting[1].kind));
  }
  if (!fitting.empty()) return fitting.front();
  // A mistyped run number must not be found among the digits of a device's name.
  const bool is_number = said == kKinds.end() && parse_int(bare);
  if (Runs found = may_be(Kind::device) && !is_number ? runs_on_devices_with(runs, bare) : Runs(); !found.empty())
    return {Kind::device, bare, std::move(found)};
  refuse("'{}' is neither a run's number nor a recorded label, host or device; xstune results --runs lists them", name);
}

}  // namespace

std::pair<Side, Side> sides_named(const Runs& runs, const std::string& a, const std::string& b) {
  Named first = look_up(runs, a);
  const Named second = look_up(runs, b);
  const Side of_b = side_of(second, runs);
  if (of_b.is_history() && (first.kind == Kind::run || first.kind == Kind::label)) return {side_of(first, runs), of_b};

  std::set<long> numbers;
  for (const RunRow& run : second.runs) numbers.insert(run.number);
  const auto is_of_b = [&](const RunRow& run) { return numbers.contains(run.number); };
  if (std::ranges::all_of(first.runs, is_of_b)) return {{first.kind, description_of(first), {}}, of_b};
  const bool overlaps = std::erase_if(first.runs, is_of_b) > 0;
  // A device that B has lost must still be one of A's.
  Side of_a = side_of(first, runs_where(runs, std::not_fn(is_of_b)));
  if (overlaps) of_a.description += ", without the runs of B";
  return {of_a, of_b};
}

}  // namespace xs::apps

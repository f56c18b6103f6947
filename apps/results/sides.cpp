#include "results/sides.hpp"

#include <algorithm>
#include <array>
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

Runs runs_named_exactly(const Runs& runs, Kind kind, const std::string& name) {
  const std::string lower = lowercase(name);
  if (kind == Kind::run && lower == "last") return runs_of_last_command(runs);
  return runs_where(runs, [&](const RunRow& run) {
    if (kind == Kind::run) return parse_int(name) == run.number;
    if (kind == Kind::label) return run.label == name;
    if (kind == Kind::host) return lowercase(run.host) == lower;
    return lowercase(run.device) == lower || run.identity.is_named_by(name) ||
           (run.identity.index && lowercase(run.location()) == lower);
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

Side side_of(Kind kind, const std::string& name, Runs runs) {
  const RunRow& latest = runs.front();
  const bool is_one_device =
      std::ranges::all_of(runs, [&](const RunRow& run) { return run.device_key() == latest.device_key(); });
  const std::string device = is_one_device ? formatted("{} ({})", latest.device, latest.location()) : "";
  const std::string on_device = is_one_device ? " on " + device : " on several devices";
  if (kind == Kind::run && runs.size() > 1)
    return {kind, formatted("the last {} runs of {}{}", runs.size(), latest.tool, on_device), runs};
  if (kind == Kind::run) return {kind, formatted("run {} of {}{}", latest.number, latest.tool, on_device), runs};
  if (kind == Kind::label)
    return {kind, formatted("{} run{} labelled '{}'{}", runs.size(), runs.size() > 1 ? "s" : "", name, on_device),
            runs};
  return {kind, formatted("the latest results of {}", is_one_device ? device : name + on_device), runs};
}

}  // namespace

Side side_named(const Runs& runs, const std::string& name) {
  // A label may itself begin like one of the prefixes.
  const bool is_label = !name.empty() && !runs_named_exactly(runs, Kind::label, name).empty();
  const auto* const said =
      std::ranges::find_if(kKinds, [&](Kind kind) { return !is_label && name.starts_with(prefix_of(kind)); });
  const std::string bare = said == kKinds.end() ? name : name.substr(prefix_of(*said).size());
  if (bare.empty()) refuse("the name of a side is empty");
  const auto may_be = [&](Kind kind) { return said == kKinds.end() || *said == kind; };

  std::vector<Side> fitting;
  for (const Kind kind : kKinds) {
    if (Runs found = may_be(kind) ? runs_named_exactly(runs, kind, bare) : Runs(); !found.empty())
      fitting.push_back(side_of(kind, bare, std::move(found)));
  }
  if (fitting.size() > 1) {
    refuse("'{0}' could mean two things; write {1}{0} or {2}{0}", bare, prefix_of(fitting[0].kind),
           prefix_of(fitting[1].kind));
  }
  if (!fitting.empty()) return fitting.front();
  // A mistyped run number must not be found among the digits of a device's name.
  const bool is_number = said == kKinds.end() && parse_int(bare);
  if (Runs found = may_be(Kind::device) && !is_number ? runs_on_devices_with(runs, bare) : Runs(); !found.empty())
    return side_of(Kind::device, bare, std::move(found));
  refuse("'{}' is neither a run's number nor a recorded label, host or device; xstune results --runs lists them", name);
}

void leave_out(Side& side, const Side& other) {
  std::set<long> numbers;
  for (const RunRow& run : other.runs) numbers.insert(run.number);
  if (std::erase_if(side.runs, [&](const RunRow& run) { return numbers.contains(run.number); }) > 0)
    side.description += ", without the runs of B";
}

}  // namespace xs::apps

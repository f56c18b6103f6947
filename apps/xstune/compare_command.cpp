#include <algorithm>
#include <cmath>
#include <map>

#include "results/recorder.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/commands.hpp"

namespace xs::apps {
namespace {

struct Side {
  std::string description;
  // By routine, type, problem and size.
  std::map<std::tuple<std::string, std::string, std::string, long>, Timing> timings;
};

// An exact match wins over the devices that only contain `name`.
std::string device_named(Store& store, const std::string& name) {
  const std::vector<RecordedDevice> devices = store.devices(name);
  for (const RecordedDevice& device : devices) {
    if (lowercase(device.name) == lowercase(name)) return device.name;
  }
  if (devices.empty())
    refuse("'{}' is neither a run's number nor a recorded device; xstune results --runs lists them", name);
  if (devices.size() > 1) refuse("'{}' fits both '{}' and '{}'", name, devices[0].name, devices[1].name);
  return devices.front().name;
}

// The latest timing of each case. The device's limits, which have no rounds, are no cases.
Side side_of(Store& store, const std::string& name) {
  Side side;
  const auto add = [&](const Measurement& m) {
    if (m.timing.repeats > 0) side.timings.try_emplace({m.routine, m.type, m.problem, m.size}, m.timing);
  };
  const int number = parse_int(name).value_or(0);
  if (const std::optional<RunRow> run = store.run(number)) {
    side.description = formatted("run {} of {} on {}", name, run->tool, run->device);
    store.visit_run(number, add);
  } else {
    side.description = device_named(store, name);
    store.visit_device(side.description, Store::kNoLimit, add);
  }
  return side;
}

const char* verdict_of(const Timing& a, const Timing& b) {
  constexpr double kLeastNoise = 0.02;  // runs differ by more than the rounds of one run do
  const double noise = std::max(kLeastNoise, 2 * (a.spread + b.spread));
  if (std::abs(std::log(a.seconds / b.seconds)) <= std::log1p(noise)) return "within noise";
  return b.seconds < a.seconds ? "B is faster" : "B is slower";
}

}  // namespace

Exit compare_command(int argc, char** argv) {
  CommandLine command_line("xstune compare", "Compares the cases that two runs or devices have in common.",
                           "  xstune compare 12 15\n  xstune compare H100 A100\n");
  std::string first, second;
  CommonOptions common;
  command_line.required("A", first, "A run's number, or part of a device's name");
  command_line.required("B", second, "Another");
  common.add_store_options_to(command_line);
  if (!command_line.parse(argc, argv)) return Exit::done;

  Store store = open_store(common);
  const Side a = side_of(store, first), b = side_of(store, second);
  Report report("xstune");
  report.add({"sides", "", Section::Form::record, {{{"a", "A", a.description}, {"b", "B", b.description}}}});
  Section& cases = report.add({"cases", ""});
  for (const auto& [key, timing] : a.timings) {
    const auto other = b.timings.find(key);
    if (other == b.timings.end()) continue;
    const auto& [routine, type, problem, size] = key;
    cases.records.push_back({{"routine", "routine", routine},
                             {"type", "type", type},
                             {"case", "case", problem},
                             {"size", "size", size},
                             {"a_microseconds", "A/us", 1e6 * timing.seconds, "{:.1f}"},
                             {"b_microseconds", "B/us", 1e6 * other->second.seconds, "{:.1f}"},
                             {"speedup", "A/B", timing.seconds / other->second.seconds, "{:.2f}"},
                             {"verdict", "verdict", verdict_of(timing, other->second)}});
  }
  report.print(common.json);
  if (cases.records.empty()) say("the two have no case in common");
  return Exit::done;
}

}  // namespace xs::apps

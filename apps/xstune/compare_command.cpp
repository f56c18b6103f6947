#include <algorithm>
#include <cmath>

#include "results/recorder.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/commands.hpp"

namespace xs::apps {
namespace {

struct Side {
  std::string description;
  std::map<Row, Timing> timings;  // by routine, type, case and size
};

// A name that is a whole device's wins over those that only contain it.
std::string device_named(Store& store, const std::string& name) {
  const std::vector<Row> devices = store.select(
      "SELECT DISTINCT device, device = ?1 COLLATE NOCASE AS whole FROM runs WHERE instr(lower(device), lower(?1)) > 0 "
      "ORDER BY whole DESC",
      {name});
  if (devices.empty())
    refuse("'{}' is neither a run's number nor a recorded device; xstune results --runs lists them", name);
  if (devices.size() > 1 && whole_of(devices[0][1]) == 0)
    refuse("'{}' fits both '{}' and '{}'", name, string_of(devices[0][0]), string_of(devices[1][0]));
  return string_of(devices[0][0]);
}

// The latest right measurement of each case.
Side side_of(Store& store, const std::string& name) {
  const std::vector<Row> run =
      store.select("SELECT tool, device FROM runs WHERE id = ?", {long{parse_int(name).value_or(0)}});
  const Value key = run.empty() ? Value(device_named(store, name)) : Value(long{parse_int(name).value_or(0)});
  Side side{
      run.empty() ? string_of(key) : formatted("run {} of {} on {}", name, string_of(run[0][0]), string_of(run[0][1])),
      {}};
  store.for_each(
      formatted(
          "SELECT routine, type, problem, size, seconds, spread FROM measurements WHERE is_right AND repeats > 0 AND "
          "+run IN (SELECT id FROM runs WHERE {} = ?) ORDER BY id",
          run.empty() ? "device" : "id"),
      {key}, [&](const Row& row) {
        side.timings[Row(row.begin(), row.begin() + 4)] = {number_of(row[4]), number_of(row[5])};
      });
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
    cases.records.push_back({{"routine", "routine", key[0]},
                             {"type", "type", key[1]},
                             {"case", "case", key[2]},
                             {"size", "size", key[3]},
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

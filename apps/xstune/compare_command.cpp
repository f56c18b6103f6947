#include <algorithm>

#include "results/comparison.hpp"
#include "results/recorder.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/commands.hpp"

namespace xs::apps {
namespace {

using Outcome = ComparedCase::Outcome;

constexpr const char* kCompareDescription =
    "Compares B with A. The exit status is 1 for a wrong or missing case, for a slowdown beyond both the limit and the "
    "noise, and if there is nothing to compare.";

constexpr const char* kCompareExamples = R"(  xstune compare 12 last
  xstune compare baseline tonight --max-slowdown 10%
  xstune compare node7 node8
  xstune compare node7:0 node7:1
  xstune compare H100 A100
)";

double parse_percentage(const std::string& text) {
  const bool has_sign = trimmed(text).ends_with('%');
  const double percent = parse_real(trimmed(text.substr(0, has_sign ? text.rfind('%') : text.size()))).value_or(-1);
  // A bare 0.05 may mean 5%.
  if (percent < 0 || (!has_sign && percent > 0 && percent < 1))
    refuse("--max-slowdown takes a percentage such as 5%, not '{}'", text);
  return percent;
}

bool is_too_slow(const ComparedCase& one, double limit_percent) {
  return one.change && one.change->is_slower() && 100 * one.change->slowdown() > limit_percent;
}

bool is_wrong(const ComparedCase& one) {
  return one.outcome == Outcome::wrong_in_a || one.outcome == Outcome::wrong_in_b;
}
bool is_missing(const ComparedCase& one) { return one.outcome == Outcome::missing; }

const char* verdict_of(const ComparedCase& one) {
  if (one.change)
    return one.change->is_slower() ? "B is slower" : one.change->is_faster() ? "B is faster" : "within noise";
  if (is_wrong(one)) return one.outcome == Outcome::wrong_in_b ? "wrong in B" : "wrong in A";
  return is_missing(one) ? "missing in B" : one.outcome == Outcome::checked ? "right" : "only in B";
}

Value microseconds_of(const std::vector<Timing>& runs) { return runs.empty() ? Value() : 1e6 * median_seconds(runs); }

Record row_of(const ComparedCase& one, bool fails, bool shows_device, bool shows_workload) {
  const std::optional<Change>& change = one.change;
  return {{"device", shows_device ? "device" : "", one.location},
          {"routine", "routine", one.key.routine},
          {"type", "type", one.key.type},
          {"case", "case", one.key.problem},
          {"workload", shows_workload ? "workload" : "", unless_empty(one.key.detail())},
          {"size", "size", one.key.size},
          {"a_runs", "", static_cast<long>(one.a.size())},
          {"b_runs", "", static_cast<long>(one.b.size())},
          {"a_microseconds", "A/us", microseconds_of(one.a), "{:.1f}"},
          {"b_microseconds", "B/us", microseconds_of(one.b), "{:.1f}"},
          {"speedup", "A/B", change ? change->a_seconds / change->b_seconds : Value(), "{:.2f}"},
          {"slowdown_percent", "change", change ? 100 * change->slowdown() : Value(), "{:+.1f}%"},
          {"noise_percent", "noise", change ? 100 * change->noise : Value(), "{:.1f}%"},
          {"verdict", "verdict", verdict_of(one)},
          {"passes", "", !fails},
          {"", "gate", fails ? "FAILS" : ""}};
}

Exit judge(std::vector<ComparedCase> cases, double limit_percent, Report& report, bool as_json) {
  const auto too_slow = [&](const ComparedCase& one) { return is_too_slow(one, limit_percent); };
  const auto fails = [&](const ComparedCase& one) { return is_wrong(one) || is_missing(one) || too_slow(one); };
  const auto count = [&](const auto& predicate) { return long{std::ranges::count_if(cases, predicate)}; };
  std::stable_partition(cases.begin(), cases.end(), fails);
  const bool shows_device = count([&](const ComparedCase& one) { return one.location != cases[0].location; }) > 0;
  const bool shows_workload = count([](const ComparedCase& one) { return !one.key.detail().empty(); }) > 0;
  Section& table = report.add({"cases", ""});
  for (const ComparedCase& one : cases) table.records.push_back(row_of(one, fails(one), shows_device, shows_workload));

  const long compared = count([](const ComparedCase& one) { return one.change || one.outcome == Outcome::checked; });
  const long noisy = count([&](const ComparedCase& one) {
    return one.change && !one.change->is_slower() && 100 * one.change->slowdown() > limit_percent;
  });
  const bool passes = compared > 0 && count(fails) == 0;
  report.add({"summary",
              "",
              Section::Form::record,
              {{{"compared", "compared", compared},
                {"wrong", "wrong", count(is_wrong)},
                {"missing", "missing", count(is_missing)},
                {"too_slow", formatted("slower by over {:g}%", limit_percent), count(too_slow)},
                {"max_slowdown_percent", "", limit_percent},
                {"passes", "passes", passes}}}});
  report.print(as_json);
  if (compared == 0) say("there is nothing to compare: the two have no right result for a case in common");
  if (noisy > 0)
    say(formatted(
        "in {} of the cases B is slower by over {:g}%, but within the noise; more runs under each label lower that",
        noisy, limit_percent));
  return passes ? Exit::done : Exit::failed;
}

}  // namespace

Exit compare_command(int argc, char** argv) {
  CommandLine command_line("xstune compare", kCompareDescription, kCompareExamples);
  std::string first, second, routine;
  double limit_percent = kUsualSlowdownPercent;
  CommonOptions common;
  command_line.required(
      "A", first,
      "A run's number, a label, 'last', a host, or a device: HOST:INDEX, a PCI address, a UUID, or part of a name");
  command_line.required("B", second, "Another, which is judged against A");
  command_line.checked_option(
      "--max-slowdown", "PERCENT", [&](const std::string& text) { limit_percent = parse_percentage(text); },
      "The slowdown that still passes (default 5%)");
  command_line.option("--routine", "NAME", routine, "Only this routine's cases, such as smm or transfer");
  common.add_store_options_to(command_line);
  if (!command_line.parse(argc, argv)) return Exit::done;

  Store store = open_store(common);
  const auto [a, b] = sides_named(store.runs(), first, second);
  Report report("xstune");
  report.add({"sides", "", Section::Form::record, {{{"a", "A", a.description}, {"b", "B", b.description}}}});
  if (a.runs.empty()) say("every run of A is also one of B, and a run is not compared with itself");
  return judge(compare(store, a, b, lowercase(routine)), limit_percent, report, common.json);
}

}  // namespace xs::apps

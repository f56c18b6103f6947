#include "results/html_report.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "results/charts.hpp"
#include "support/format.hpp"

namespace xs::apps {
namespace {

// They keep the page quick to make and to open, however large the store is.
constexpr long kMaxDevices = 8, kNewestRows = 20000, kMaxBars = 300, kMaxSearches = 8;
constexpr std::size_t kMaxCases = 2000;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>libxstream results</title><style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 900px; margin: 2em auto; padding: 0 1em; }
h2 { border-top: 1px solid #ccc; padding-top: 1em; overflow-wrap: anywhere; }
h3 { margin-bottom: 0; }
p { color: #555; margin: .3em 0 .8em; }
svg { width: 100%; font-size: 13px; fill: #222; }
</style></head><body><h1>libxstream results</h1>
)";

constexpr const char* kOnDevice = "+run IN (SELECT id FROM runs WHERE device = ?1)";

struct Case {
  double flops_per_second = 0, bytes_per_second = 0, flops = 0;
};
// By routine, type, case and size.
using Cases = std::map<std::tuple<std::string, std::string, std::string, long>, Case>;

Cases latest_cases(Store& store, const std::string& device) {
  Cases cases;
  store.for_each(formatted("SELECT routine, type, problem, size, flops / seconds, bytes / seconds, flops, origin "
                           "FROM measurements WHERE is_right AND seconds > 0 AND {} ORDER BY id DESC LIMIT ?2",
                           kOnDevice),
                 {device, kNewestRows}, [&](const Row& row) {
                   const std::string routine = string_of(row[0]);
                   if (cases.size() >= kMaxCases && routine == "smm") return;
                   if (string_of(row[7]) == "fixed") return;  // a sweep's counts have charts of their own
                   cases.try_emplace({routine, string_of(row[1]), string_of(row[2]), whole_of(row[3])},
                                     Case{number_of(row[4]), number_of(row[5]), number_of(row[6])});
                 });
  return cases;
}

std::vector<Series> values_of(const std::map<std::string, Series>& by_name, Series::Mark mark) {
  std::vector<Series> all;
  all.reserve(by_name.size());
  for (const auto& [name, series] : by_name) all.push_back({name, mark, series.points});
  return all;
}

std::string roofline(const Cases& cases) {
  std::map<std::string, Series> by_type;
  double least = 1, most = 1;
  for (const auto& [key, rates] : cases) {
    const auto& [routine, type, name, size] = key;
    if (routine != "smm" || rates.bytes_per_second <= 0) continue;
    const double intensity = rates.flops_per_second / rates.bytes_per_second;
    by_type["stacks, type " + type].points.push_back(
        {intensity, 1e-9 * rates.flops_per_second,
         formatted("{}: {:.1f} GFLOP/s", name, 1e-9 * rates.flops_per_second)});
    least = std::min(least, intensity), most = std::max(most, intensity);
  }
  std::vector<Series> series = values_of(by_type, Series::Mark::dots);
  const auto copy = cases.find({"limit", "", "copy", 0});
  for (const std::string precision : {"d", "s"}) {
    const auto peak = cases.find({"limit", precision, "peak", 0});
    if (copy == cases.end() || peak == cases.end()) continue;
    const double slope = 1e-9 * copy->second.bytes_per_second, top = 1e-9 * peak->second.flops_per_second;
    const double ridge = top / slope, start = std::min(least, ridge) / 1.5;
    series.push_back({precision == "d" ? "FP64 limit" : "FP32 limit",
                      Series::Mark::dashes,
                      {{start, start * slope}, {ridge, top}, {1.5 * std::max(most, ridge), top}}});
  }
  return plot({"flops per distinct byte", true}, {"GFLOP/s", true}, series);
}

std::string transfers(const Cases& cases) {
  std::map<std::string, Series> by_kind;
  for (const auto& [key, rates] : cases) {
    const auto& [routine, type, name, size] = key;
    const double rate = 1e-9 * rates.bytes_per_second;
    if (routine == "transfer")
      by_kind[name].points.push_back({static_cast<double>(size) / 1024, rate, formatted("{:.2f} GB/s", rate)});
  }
  return plot({"KiB", true}, {"GB/s", true}, values_of(by_kind, Series::Mark::line_and_dots));
}

std::string speed_by_shape(Store& store, const std::string& device) {
  std::vector<BarPair> pairs;
  // With max(), SQLite takes the other columns from the row of the maximum.
  store.for_each(formatted("SELECT type || ' ' || problem, 1e-9 * flops / default_seconds, 1e-9 * flops / seconds AS "
                           "rate, max(tuned_at) "
                           "FROM winners WHERE {} GROUP BY family, type, problem, variant ORDER BY rate DESC LIMIT ?2",
                           kOnDevice),
                 {device, kMaxBars}, [&](const Row& row) {
                   pairs.push_back({string_of(row[0]), number_of(row[1]), number_of(row[2])});
                 });
  return paired_bars(pairs, "default", "tuned", "GFLOP/s");
}

std::string search_progress(Store& store, const std::string& device) {
  std::vector<Series> series;
  const std::string latest =
      formatted("SELECT run, type, problem FROM winners WHERE {} ORDER BY id DESC LIMIT ?2", kOnDevice);
  for (const Row& search : store.select(latest, {device, kMaxSearches})) {
    Series& one = series.emplace_back(Series{string_of(search[1]) + ' ' + string_of(search[2]), Series::Mark::line});
    const auto trials = store.select(
        "SELECT elapsed, seconds FROM trials WHERE run = ? AND type = ? AND problem = ? AND seconds > 0 ORDER BY "
        "position",
        search);
    double best = 1;
    for (const Row& trial : trials) {
      const double at = number_of(trial[0]) - number_of(trials[0][0]),
                   gain = number_of(trials[0][1]) / number_of(trial[1]);
      if (gain <= best && &trial != trials.data() && &trial != &trials.back()) continue;
      one.points.push_back({at, 100 * (best - 1)});
      best = std::max(best, gain);
      one.points.push_back({at, 100 * (best - 1)});
    }
  }
  return plot({"seconds since the first trial"}, {"best trial so far, % above the first"}, series);
}

std::string emulation_by_size(const Cases& cases) {
  std::map<std::string, Series> by_method;
  for (const auto& [key, rates] : cases) {
    const auto& [routine, type, name, count] = key;
    if (!routine.starts_with("gemm-")) continue;
    const double side = std::cbrt(rates.flops / (type == "z" ? 8 : 2)), rate = 1e-12 * rates.flops_per_second;
    by_method[routine.substr(routine.find('-') + 1) + ", type " + type].points.push_back(
        {side, rate, formatted("{}{}: {:.3g} TFLOP/s", name, count > 0 ? formatted(", count {}", count) : "", rate)});
  }
  return plot({"cube root of m n k"}, {"TFLOP/s"}, values_of(by_method, Series::Mark::dots));
}

// Of the problem that was last run with a fixed count.
std::string emulation_by_count(Store& store, const std::string& device) {
  const auto rows = store.select(
      formatted(
          "SELECT substr(routine, 6), size, error, 1e-12 * flops / seconds, type || ' ' || problem, max(id) FROM "
          "measurements WHERE is_right AND seconds > 0 AND routine LIKE 'gemm-%' AND {0} AND (type, problem) = "
          "(SELECT type, problem FROM measurements WHERE routine LIKE 'gemm-%' AND origin = 'fixed' AND {0} ORDER "
          "BY id DESC LIMIT 1) AND origin != 'guard' GROUP BY routine, size ORDER BY size LIMIT 100",
          kOnDevice),
      {device});
  std::string charts = rows.empty() ? "" : formatted("<p>{}</p>\n", escape_html(string_of(rows[0][4])));
  for (const auto& [column, title] : {std::pair{2U, "|error| / (|A||B|)"}, {3U, "TFLOP/s"}}) {
    std::map<std::string, Series> by_method;
    std::vector<Series> native;
    for (const Row& row : rows) {
      const double count = number_of(row[1]), value = number_of(row[column]);
      if (count > 0)
        by_method[string_of(row[0])].points.push_back({count, value, formatted("{}: {:.3g}", count, value)});
      if (count == 0) native = {{"native", Series::Mark::dashes, {{0, value}, {number_of(rows.back()[1]), value}}}};
    }
    std::vector<Series> series = values_of(by_method, Series::Mark::line_and_dots);
    series.insert(series.end(), native.begin(), native.end());
    charts += plot({"slices or moduli"}, {title, true}, series);
  }
  return charts;
}

std::string section(const char* title, const char* caption, const std::string& chart, const char* command) {
  return formatted("<h3>{}</h3>\n{}\n", title,
                   chart.empty() ? formatted("<p>Nothing recorded yet: run <code>{}</code>.</p>", command)
                                 : formatted("<p>{}</p>\n{}", caption, chart));
}

}  // namespace

std::string html_report(Store& store, const std::string& device_filter) {
  std::string page = kHead;
  const auto devices = store.select(
      "SELECT device, driver, count(*), max(started_at) AS latest FROM runs WHERE instr(lower(device), lower(?)) > 0 "
      "GROUP BY device ORDER BY latest DESC LIMIT ?",
      {device_filter, kMaxDevices});
  page += formatted(
      "<p>{}</p>\n",
      devices.empty()
          ? "Nothing is recorded yet."
          : formatted("The latest result of each case, from a device's newest {} measurements.", kNewestRows));
  for (const Row& row : devices) {
    const std::string device = string_of(row[0]);
    const Cases cases = latest_cases(store, device);
    page += formatted("<h2>{}</h2>\n<p>Driver {}; {} runs, the last at {}.</p>\n", escape_html(device),
                      escape_html(string_of(row[1])), whole_of(row[2]), escape_html(string_of(row[3])));
    page += section("Roofline",
                    "Each block counts once, so operands that stay in cache can lie above the memory limit. Point at a "
                    "dot for its shape.",
                    roofline(cases), "xssmm");
    page += section("Speed by shape", "Default and tuned parameters, timed in turn on the same stack.",
                    speed_by_shape(store, device), "xstune");
    page += section("Progress of the search",
                    "The latest searches. A winner is timed again, so it may gain less than its trial did.",
                    search_progress(store, device), "xstune");
    page += section("Emulated GEMM by size", "With the guard, all phases counted. Point at a dot for its count.",
                    emulation_by_size(cases), "xsozaki 2048");
    page += section("Emulated GEMM by count", "Accuracy and speed without the guard, in the latest sweep.",
                    emulation_by_count(store, device), "xsozaki 2048 --sweep");
    page += section("Transfers", "On the device, bytes read and bytes written both count.", transfers(cases),
                    "xsinfo --bench");
  }
  return page + "</body></html>\n";
}

}  // namespace xs::apps

#include "results/html_report.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "results/charts.hpp"
#include "results/device_results.hpp"
#include "results/overview_html.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace xs::apps {
namespace {

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>libxstream results</title><style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 900px; margin: 2em auto; padding: 0 1em; }
h2 { border-top: 1px solid #ccc; padding-top: 1em; overflow-wrap: anywhere; }
h3 { margin-bottom: 0; }
p { color: #555; margin: .3em 0 .8em; }
svg { width: 100%; font-size: 13px; fill: #222; }
svg.spark { width: 300px; display: block; }
nav { display: flex; flex-wrap: wrap; gap: 0 1.2em; overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; margin-bottom: 1em; font-size: 14px; }
th, td { text-align: left; vertical-align: top; padding: .25em .5em; border-bottom: 1px solid #e4e4e4; overflow-wrap: anywhere; }
th { border-bottom-color: #888; }
small { display: block; color: #666; font-weight: normal; }
.number, .columns th + th { text-align: right; }
.number, .outlier { white-space: nowrap; }
.columns { overflow-x: auto; }
.columns table { table-layout: fixed; width: 0; }
.columns th { width: 132px; box-sizing: border-box; }
.columns th:first-child { width: 240px; }
.outlier { background: #fde3d3; }
.outlier, .outlier small { color: #9c3400; font-weight: 600; }
</style></head><body><h1>libxstream results</h1>
)";

using Measurements = std::vector<Measurement>;

double gflops(const Measurement& m) { return 1e-9 * m.flops / m.timing.seconds; }
double gbytes_per_second(const Measurement& m) { return 1e-9 * m.bytes / m.timing.seconds; }
// "gemm-crt" gives "crt".
std::string method_of(const Measurement& m) { return m.routine.substr(m.routine.find('-') + 1); }

std::vector<Series> values_of(const std::map<std::string, Series>& by_name, Series::Mark mark) {
  std::vector<Series> all;
  all.reserve(by_name.size());
  for (const auto& [name, series] : by_name) all.push_back({name, mark, series.points});
  return all;
}

std::string roofline(const Measurements& latest) {
  std::map<std::string, Series> by_type;
  std::map<std::string, double> peak_by_precision;
  double least = 1, most = 1, slope = 0;
  for (const Measurement& m : latest) {
    if (m.routine == "limit" && m.problem == "copy") slope = gbytes_per_second(m);
    if (m.routine == "limit" && m.problem == "peak") peak_by_precision[m.type] = gflops(m);
    if (m.routine != "smm" || m.bytes <= 0) continue;
    const double intensity = m.flops / m.bytes;
    by_type["stacks, type " + m.type].points.push_back(
        {intensity, gflops(m), formatted("{}: {:.1f} GFLOP/s", m.problem, gflops(m))});
    least = std::min(least, intensity), most = std::max(most, intensity);
  }
  std::vector<Series> series = values_of(by_type, Series::Mark::dots);
  for (const auto& [precision, top] : peak_by_precision) {
    if (slope <= 0) break;
    const double ridge = top / slope, start = std::min(least, ridge) / 1.5;
    series.push_back({precision == "d" ? "FP64 limit" : "FP32 limit",
                      Series::Mark::dashes,
                      {{start, start * slope}, {ridge, top}, {1.5 * std::max(most, ridge), top}}});
  }
  return plot({"flops per distinct byte", true}, {"GFLOP/s", true}, series);
}

std::string transfers(const Measurements& latest) {
  std::map<std::string, Series> by_kind;
  for (const Measurement& m : latest) {
    // The legend has room for one peer.
    if (m.routine != "transfer" || (m.problem.starts_with("peer") && m.problem != "peer+1")) continue;
    const double rate = gbytes_per_second(m);
    by_kind[m.problem].points.push_back({static_cast<double>(m.size) / 1024, rate, formatted("{:.2f} GB/s", rate)});
  }
  return plot({"KiB", true}, {"GB/s", true}, values_of(by_kind, Series::Mark::line_and_dots));
}

std::string speed_by_shape(const std::vector<WinnerRow>& winners) {
  std::vector<BarPair> pairs;
  pairs.reserve(winners.size());
  for (const WinnerRow& winner : winners) {
    const auto rate = [&](double seconds) { return seconds > 0 ? 1e-9 * winner.flops / seconds : 0; };
    pairs.push_back(
        {winner.type + ' ' + winner.problem, rate(winner.default_seconds.value_or(0)), rate(winner.seconds)});
  }
  return paired_bars(pairs, "default", "tuned", "GFLOP/s");
}

// A line for each search, which steps up at the winner's trial, by the gain that timing it again has confirmed. The
// best trial itself owes part of its lead to luck.
std::string search_progress(const std::vector<DeviceResults::Search>& searches) {
  std::vector<Series> series;
  for (const auto& [winner, trials] : searches) {
    if (trials.empty()) continue;
    const double percent = 100 * (winner.gain.value_or(1) - 1), start = trials.front().elapsed;
    const auto found = std::ranges::find(trials, winner.parameters, &TrialRow::parameters);
    const double at = found == trials.end() ? 0 : found->elapsed - start;
    series.push_back(
        {formatted("{} {}: {}", winner.type, winner.problem, percent > 0 ? formatted("{:+.0f}%", percent) : "none"),
         Series::Mark::line,
         {{0, 0}, {at, 0}, {at, percent}, {trials.back().elapsed - start, percent}}});
  }
  return plot({"seconds since the first trial"}, {"confirmed gain, %"}, series);
}

std::string emulation_by_size(const Measurements& latest) {
  std::map<std::string, Series> by_method;
  for (const Measurement& m : latest) {
    if (!m.routine.starts_with("gemm-")) continue;
    const double side = std::cbrt(m.flops / (m.type == "z" ? 8 : 2)), rate = 1e-3 * gflops(m);
    by_method[method_of(m) + ", type " + m.type].points.push_back(
        {side, rate,
         formatted("{}{}: {:.3g} TFLOP/s", m.problem, m.size > 0 ? formatted(", count {}", m.size) : "", rate)});
  }
  return plot({"cube root of m n k"}, {"TFLOP/s"}, values_of(by_method, Series::Mark::dots));
}

// A sweep has its count in `size`, which is 0 for native arithmetic.
std::string plot_by_count(const Measurements& sweep, const char* title, double (*value_of)(const Measurement&)) {
  std::map<std::string, Series> by_method;
  Series native{"native", Series::Mark::dashes};
  for (const Measurement& m : sweep) {
    const double value = value_of(m);
    if (m.size == 0) native.points = {{0, value}, {static_cast<double>(sweep.back().size), value}};
    if (m.size > 0)
      by_method[method_of(m)].points.push_back(
          {static_cast<double>(m.size), value, formatted("{}: {:.3g}", m.size, value)});
  }
  std::vector<Series> series = values_of(by_method, Series::Mark::line_and_dots);
  series.push_back(native);
  return plot({"slices or moduli"}, {title, true}, series);
}

std::string emulation_by_count(const Measurements& sweep) {
  if (sweep.empty()) return "";
  return formatted("<p>{}</p>\n", escape_html(sweep.front().type + ' ' + sweep.front().problem)) +
         plot_by_count(sweep, "|error| / (|A||B|)", [](const Measurement& m) { return m.error.value_or(0); }) +
         plot_by_count(sweep, "TFLOP/s", [](const Measurement& m) { return 1e-3 * gflops(m); });
}

// A device's charts, and one closing line for those that have nothing to show.
class Charts {
 public:
  void add(const char* title, const char* caption, const std::string& chart, const char* command) {
    if (chart.empty()) return absent_.push_back(formatted("{} (<code>{}</code>)", title, command));
    html_ += formatted("<h3>{}</h3>\n<p>{}</p>\n{}\n", title, caption, chart);
  }

  [[nodiscard]] std::string html() const {
    return html_ +
           (absent_.empty() ? "" : formatted("<p>Nothing is recorded yet for: {}.</p>\n", joined(absent_, ", ")));
  }

 private:
  std::string html_;
  std::vector<std::string> absent_;
};

}  // namespace

std::string html_report(Store& store, const std::string& part_of_name) {
  const std::vector<DeviceResults> devices = results_by_device(store, part_of_name);
  std::string page = kHead;
  if (devices.empty()) return page + "<p>Nothing is recorded yet.</p>\n</body></html>\n";
  page += formatted("<p>From the newest {} measurements; the charts from a device's newest {}. Times are in UTC.</p>\n",
                    kMeasurementsInOverview, kNewestMeasurements);
  page +=
      R"(<nav><a href="#failed">Failed checks</a> <a href="#devices">Side by side</a> <a href="#history">History</a>)";
  for (int number = 1; const DeviceResults& one : devices)
    page += formatted(R"( <a href="#device{}">{}</a>)", number++, escape_html(one.device.name));
  page += "</nav>\n" + overview_html(Overview(store, part_of_name));
  for (int number = 1; const auto& [device, latest, sweep, winners, searches] : devices) {
    page += formatted(
        "<h2 id=\"device{}\">{}</h2>\n<p>Driver {}; {} runs, the last at {}. The latest result of each case, on any "
        "host.</p>\n",
        number++, escape_html(device.name), escape_html(device.driver), device.runs,
        escape_html(device.last_started_at));
    Charts charts;
    charts.add("Roofline",
               "Each block counts once, so operands that stay in cache can lie above the memory limit. Point at a "
               "dot for its shape.",
               roofline(latest), "xssmm");
    charts.add("Speed by shape", "Default and tuned parameters, timed in turn on the same stack.",
               speed_by_shape(winners), "xstune");
    charts.add("Progress of the search",
               "The latest searches. A gain counts only if it held when the winner was timed again, in turn with "
               "the parameters that apply without it.",
               search_progress(searches), "xstune");
    charts.add("Emulated GEMM by size", "With the guard, all phases counted. Point at a dot for its count.",
               emulation_by_size(latest), "xsozaki 2048");
    charts.add("Emulated GEMM by count", "Accuracy and speed without the guard, in the latest sweep.",
               emulation_by_count(sweep), "xsozaki 2048 --sweep");
    charts.add("Transfers", "On the device, bytes read and bytes written both count.", transfers(latest),
               "xsinfo --bench");
    page += charts.html();
  }
  return page + "</body></html>\n";
}

}  // namespace xs::apps

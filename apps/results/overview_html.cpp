#include "results/overview_html.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include "results/charts.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace xs::apps {
namespace {

// These keep the page short. What is marked comes first, and so is the last to be left out.
constexpr std::size_t kMaxFailures = 100, kMaxCompared = 24, kMaxSideBySide = 24, kDevicesInATable = 5,
                      kMaxHistories = 24;

std::string name_of(const CaseKey& key) {
  std::string name = joined({key.routine, key.type, with_workload(key.problem, key.detail())}, " ");
  if (key.size > 0 && key.routine != "check")
    name += key.routine == "transfer" ? ", " + describe_bytes(static_cast<std::size_t>(key.size))
                                      : formatted(", size {}", key.size);
  return escape_html(name);
}

// Kernels before copies, the largest of those first, and latencies last.
auto rank_of(const CaseKey& key) {
  constexpr std::array kLate = {"transfer", "overlap", "latency"};
  const auto* const late = std::ranges::find(kLate, key.routine);
  return std::pair(late == kLate.end() ? -1 : late - kLate.begin(), late == kLate.begin() ? -key.size : 0);
}

std::string name_of(const RunRow& run) {
  std::string day = run.started_at.substr(0, std::string_view("2026-12-25T14:00").size());
  std::ranges::replace(day, 'T', ' ');
  return formatted("run {}, {}{}", run.number, day, run.label.empty() ? "" : ", " + run.label);
}

std::string device_cell(const char* tag, const RunRow& run) {
  // A long host name breaks at its dots.
  std::string location;
  for (const char c : escape_html(run.location())) (location += c) += c == '.' ? "<wbr>" : "";
  return formatted(R"(<{0} title="{1}">{2}<small>{3}</small></{0}>)", tag,
                   escape_html(trimmed(run.identity.pci_address + ' ' + run.identity.uuid)), location,
                   escape_html(run.device));
}

std::string speed_of(const CaseHistory& history, double seconds) {
  if (history.flops > 1e12 * seconds) return short_number(1e-12 * history.flops / seconds) + " TFLOP/s";
  if (history.flops > 0) return short_number(1e-9 * history.flops / seconds) + " GFLOP/s";
  return history.bytes > 0 ? short_number(1e-9 * history.bytes / seconds) + " GB/s"
                           : short_number(1e6 * seconds) + " µs";
}

// An outlier is told by its words too, not by colour alone.
std::string speed_cell(const CaseHistory& history, const std::optional<Change>& change) {
  const std::string note =
      !change ? ""
              : formatted("{}{:+d}% time", is_outlier(change) ? "slow: " : "", std::lround(100 * change->slowdown()));
  return formatted(R"(<td class="number{}" title="{}">{}<small>{}</small></td>)", is_outlier(change) ? " outlier" : "",
                   escape_html(name_of(*history.samples.front().run)), speed_of(history, history.latest.seconds), note);
}

std::string table(const std::string& head, const std::string& rows) {
  return formatted("<table><thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table>\n", head, rows);
}

// Cuts the list, and returns the paragraph that says so.
template <class T>
std::string keep_first(std::vector<T>& all, std::size_t most, const char* what) {
  if (all.size() <= most) return "";
  std::string note =
      formatted("<p>These are {} of {} {}. <code>xstune results</code> lists all.</p>\n", most, all.size(), what);
  all.erase(all.begin() + static_cast<long>(most), all.end());
  return note;
}

std::string failed_checks(std::vector<Failure> failures) {
  if (failures.empty()) return "<p>None: every recorded result is right.</p>\n";
  std::ranges::stable_sort(failures, {}, &Failure::has_passed_since);
  const std::string note = keep_first(failures, kMaxFailures, "failed checks");
  std::string rows;
  for (const auto& [run, m, has_passed_since] : failures) {
    const std::string cause = !m.message.empty() ? m.message
                              : m.error          ? formatted("the error is {:.1e}", *m.error)
                                                 : "the result is wrong";
    rows += formatted("<tr>{}<td>{}<small>{}</small></td><td>{}</td>{}</tr>\n", device_cell("td", *run),
                      name_of(CaseKey(m)), escape_html(name_of(*run)), escape_html(cause),
                      has_passed_since ? "<td>has passed since</td>" : R"(<td class="outlier">still failing</td>)");
  }
  return table("<th>Device</th><th>Case</th><th>Cause</th><th>State</th>", rows) + note;
}

std::string devices_table(const std::vector<CaseKey>& cases, std::span<const DeviceHistory* const> devices) {
  std::string head = "<th>Case</th>", rows;
  for (const DeviceHistory* device : devices) head += device_cell("th", *device->latest);
  for (const CaseKey& key : cases) {
    if (std::ranges::none_of(devices, [&](const DeviceHistory* device) { return device->cases.contains(key); }))
      continue;
    rows += formatted("<tr><td>{}</td>", name_of(key));
    for (const DeviceHistory* device : devices) {
      const auto found = device->cases.find(key);
      rows += found == device->cases.end() ? R"(<td class="number">–</td>)"
                                           : speed_cell(found->second, found->second.against_like_devices);
    }
    rows += "</tr>\n";
  }
  return "<div class=\"columns\">" + table(head, rows) + "</div>\n";
}

// The cases that several devices have run, those with an outlier first. Of a kind of transfer, a smaller size is shown
// only if it marks another device.
std::vector<CaseKey> shared_cases(const std::vector<DeviceHistory>& devices) {
  std::map<CaseKey, int> counts;
  std::map<CaseKey, std::vector<const DeviceHistory*>> outliers;
  for (const DeviceHistory& device : devices) {
    for (const auto& [key, history] : device.cases) {
      ++counts[key];
      if (is_outlier(history.against_like_devices)) outliers[key].push_back(&device);
    }
  }
  std::vector<CaseKey> cases, shown;
  for (const auto& [key, count] : counts) {
    if (count > 1) cases.push_back(key);
  }
  std::ranges::stable_sort(cases, {},
                           [&](const CaseKey& key) { return std::pair(!outliers.contains(key), rank_of(key)); });
  std::map<std::string, std::set<const DeviceHistory*>> marked_by_kind;
  for (const CaseKey& key : cases) {
    auto [kind, is_news] = marked_by_kind.try_emplace(key.problem);
    for (const DeviceHistory* device : outliers[key]) is_news |= kind->second.insert(device).second;
    if (is_news || key.routine != "transfer") shown.push_back(key);
  }
  return shown;
}

std::string side_by_side(const std::vector<DeviceHistory>& all) {
  std::vector<CaseKey> cases = shared_cases(all);
  if (cases.empty())
    return "<p>No case has run on two devices yet: try <code>xssmm --device all</code>, or <code>xstune "
           "merge</code>.</p>\n";
  std::vector<const DeviceHistory*> devices;
  for (const DeviceHistory& device : all) {
    if (std::ranges::any_of(cases, [&](const CaseKey& key) { return device.cases.contains(key); }))
      devices.push_back(&device);
  }
  const auto sound = std::stable_partition(devices.begin(), devices.end(), [&](const DeviceHistory* device) {
    return std::ranges::any_of(cases, [&](const CaseKey& key) {
      return device->cases.contains(key) && is_outlier(device->cases.at(key).against_like_devices);
    });
  });
  // Sound devices of the same name follow the outliers.
  std::stable_partition(sound, devices.end(), [name = devices.front()->latest->device](const DeviceHistory* device) {
    return device->latest->device == name;
  });
  std::string html = formatted(
      "<p>The latest result of each case, and its time against the median of the other devices of the same name. "
      "Devices with an outlier: <b>{} of {}</b>.</p>\n",
      sound - devices.begin(), devices.size());
  const std::string notes = keep_first(devices, kMaxSideBySide, "devices") + keep_first(cases, kMaxCompared, "cases");
  for (std::size_t first = 0; first < devices.size(); first += kDevicesInATable)
    html += devices_table(cases, std::span(devices).subspan(first, std::min(kDevicesInATable, devices.size() - first)));
  return html + notes;
}

std::string history_chart(const CaseHistory& history) {
  std::vector<Point> points;
  for (auto sample = history.samples.rbegin(); sample != history.samples.rend(); ++sample) {
    points.push_back({static_cast<double>(points.size()), history.against_earlier->a_seconds / sample->timing.seconds,
                      name_of(*sample->run) + ": " + speed_of(history, sample->timing.seconds)});
  }
  return sparkline(points, is_outlier(history.against_earlier) ? history.repeats : 0);
}

std::string histories(const std::vector<DeviceHistory>& devices) {
  struct Line {
    const RunRow* device;
    const CaseKey* key;
    const CaseHistory* history;
  };
  std::vector<Line> lines;
  for (const DeviceHistory& device : devices) {
    for (const auto& [key, history] : device.cases) {
      if (history.against_earlier) lines.push_back({device.latest, &key, &history});
    }
  }
  if (lines.empty()) return "<p>No case has an earlier result on its device yet.</p>\n";
  std::ranges::stable_sort(lines, {}, [](const Line& line) {
    return std::pair(!is_outlier(line.history->against_earlier), rank_of(*line.key));
  });
  const std::string note = keep_first(lines, kMaxHistories, "histories");
  std::string rows;
  for (const auto& [device, key, history] : lines) {
    rows += formatted(
        "<tr>{}<td>{}<small>since {}</small></td><td>{}</td>{}</tr>\n", device_cell("td", *device), name_of(*key),
        escape_html(history->samples.back().run->started_at.substr(0, std::string_view("2026-12-25").size())),
        history_chart(*history), speed_cell(*history, history->against_earlier));
  }
  return "<p>A dot for each run, oldest first; higher is faster. The line is the median of the runs before the latest. "
         "Point at a dot for its run and label.</p>\n" +
         table(R"(<th>Device</th><th>Case</th><th>Speed</th><th class="number">Latest</th>)", rows) + note;
}

}  // namespace

std::string overview_html(const Overview& overview) {
  return "<h2 id=\"failed\">Failed checks</h2>\n" + failed_checks(overview.failures()) +
         "<h2 id=\"devices\">Hosts and devices side by side</h2>\n" + side_by_side(overview.devices()) +
         "<h2 id=\"history\">History</h2>\n" + histories(overview.devices());
}

}  // namespace xs::apps

#include "xstune/explanation.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "support/text.hpp"
#include "xstune/profile_targets.hpp"

namespace xs::apps {
namespace {

// A row of a table: what took the time, and what tells it from others of its kind.
struct Item {
  std::string what, detail;
  ProfileTotals totals{};
  double gain = 0;  // in seconds, at most

  Item& operator+=(const Item& other) {
    totals += other.totals;
    gain += other.gain;
    return *this;
  }
};

Value percent(double part, double whole) { return whole > 0 ? Value(100 * part / whole) : Value(); }

Value unless_zero(double value) { return value > 0 ? Value(value) : Value(); }

Field calls_of(const Item& item) { return {"calls", "calls", static_cast<long>(std::min(item.totals.calls, 1e18))}; }

// Names are the program's text, which must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return text;
}

class Items {
 public:
  void add(const Item& item) {
    items_.try_emplace({item.what, item.detail}, Item{item.what, item.detail}).first->second += item;
  }

  [[nodiscard]] Item sum() const {
    Item all;
    for (const auto& [name, item] : items_) all += item;
    return all;
  }

  // The largest `measure` first.
  template <class Measure, class Fields>
  [[nodiscard]] std::vector<Record> rows(std::size_t most, const char* detail, const Measure& measure,
                                         const Fields& fields) const {
    std::vector<Item> sorted;
    for (const auto& [name, item] : items_) sorted.push_back(item);
    std::ranges::stable_sort(sorted, std::greater(), measure);
    if (sorted.size() - std::min(most, sorted.size()) > 1) {
      Item rest{formatted("{} more", sorted.size() - most), ""};
      for (; sorted.size() > most; sorted.pop_back()) rest += sorted.back();
      sorted.push_back(rest);
    }
    std::vector<Record> records;
    for (const Item& item : sorted) {
      Record& record = records.emplace_back(
          Record{{"what", "what", printable(item.what)}, {detail, detail, printable(item.detail)}, calls_of(item)});
      for (const Field& field : fields(item)) record.push_back(field);
    }
    return records;
  }

 private:
  std::map<std::pair<std::string, std::string>, Item> items_;
};

// What the tables and the summary are made of.
struct Accounts {
  Accounts(const JobProfile& profile, const PeakOf& peak_of) {
    for (const auto& [key, totals] : profile.routines)
      add_routine(key, totals, tunability_of(key, profile).why_not.empty(), peak_of);
    for (const auto& [key, totals] : profile.activities) {
      const auto& [activity, name] = key;
      const bool is_of_a_program =
          activity == "compile" || activity == "load" || activity == "store" || activity == "check";
      host.add({activity, is_of_a_program ? "" : name, totals});
      if (activity == "call") in_calls += totals.host_seconds;
      if (activity == "wait") waiting += totals.host_seconds;
      if (is_of_a_program || activity == "select" || activity == "start") starting += totals.host_seconds;
    }
    for (const auto& [key, totals] : profile.left_to_host) left_to_host.add({key.first, key.second, totals});
  }

  void add_routine(const ProfiledRoutine& key, const ProfileTotals& totals, bool is_tunable, const PeakOf& peak_of) {
    (key.is_copy() ? copy_seconds : kernel_seconds) += totals.seconds;
    if (key.variant == "general") general_seconds += totals.seconds;
    Item item{key.routine, key.is_copy() ? "" : std::string(trimmed(key.type + ' ' + key.shape)), totals};
    if (is_tunable) {
      // No parameters can beat the device's peak.
      const double peak = totals.flops > 0 ? peak_of(key.device, key.type) : 0;
      lacks_a_peak |= totals.flops > 0 && peak == 0;
      item.gain = std::max(0.0, totals.seconds - (peak > 0 ? totals.flops / peak : 0));
    }
    device.add(item);
    if (totals.host_seconds > 0) host.add({"enqueue", key.routine, totals});
  }

  Items device, host, left_to_host;
  double kernel_seconds = 0, copy_seconds = 0, general_seconds = 0;
  double in_calls = 0, waiting = 0, starting = 0;
  bool lacks_a_peak = false;
};

Record summary_of(const JobProfile& profile, const Accounts& accounts) {
  const double whole = profile.process_seconds, threads = accounts.host.sum().totals.host_seconds;
  const double gain = accounts.device.sum().gain;
  const auto of_host = [&](double seconds) { return !profile.is_of_version_1 ? Value(seconds) : Value(); };
  return {{"processes", "", long{profile.processes}},
          {"seconds", "", unless_zero(whole)},
          {"inside_seconds", "", of_host(profile.inside_seconds)},
          {"thread_seconds", "", of_host(threads)},
          {"start_seconds", "", of_host(accounts.starting)},
          {"wait_seconds", "", of_host(accounts.waiting)},
          {"call_seconds", "", of_host(accounts.in_calls)},
          {"kernel_seconds", "", accounts.kernel_seconds},
          {"copy_seconds", "", accounts.copy_seconds},
          {"busy_percent", "", percent(std::min(whole, accounts.kernel_seconds + accounts.copy_seconds), whole)},
          {"gain_seconds", "", gain},
          {"gain_percent", "", percent(std::min(gain, whole), whole)}};
}

Record answer_of(const JobProfile& profile, const Accounts& accounts) {
  const double whole = profile.process_seconds, threads = accounts.host.sum().totals.host_seconds;
  const double busy = accounts.kernel_seconds + accounts.copy_seconds, gain = accounts.device.sum().gain;
  const auto share = [&](double seconds) {
    return whole > 0 ? formatted("{:.3f} s ({:.1f}% of the job)", seconds, 100 * std::min(1.0, seconds / whole))
                     : formatted("{:.3f} s", seconds);
  };
  Record lines;
  const auto add = [&](const char* title, const std::string& text) { lines.push_back({"", title, text}); };
  add("job",
      (whole > 0 ? formatted("{:.3f} s", whole) : "of unknown length") +
          (profile.processes > 1 ? formatted(", summed over {} processes, as are all times", profile.processes) : ""));
  if (!profile.is_of_version_1) {
    add("in the library", share(profile.inside_seconds) + " with at least one thread inside");
    add("all threads",
        formatted("{:.3f} s inside: {:.3f} s to start and build, {:.3f} s waiting, {:.3f} s for the rest", threads,
                  accounts.starting, accounts.waiting, std::max(0.0, threads - accounts.starting - accounts.waiting)));
  } else {
    add("in the library", "unknown: a profile of version 1 has no times of the host");
  }
  add("device busy", formatted("at most {}: kernels {:.3f} s, copies {:.3f} s, which may overlap", share(busy),
                               accounts.kernel_seconds, accounts.copy_seconds));
  add("tuning gains",
      formatted("at most {}, {}", share(gain),
                accounts.lacks_a_peak ? "if kernels took no time. Run xssmm on the device to record its peak"
                                      : "if the kernels with parameters ran at the device's peak"));
  if (accounts.general_seconds > 0)
    add("general kernel", share(accounts.general_seconds) + ", for stacks whose own was not compiled yet");
  return lines;
}

}  // namespace

void explain(const JobProfile& profile, const PeakOf& peak_of, std::size_t most_rows, Report& report) {
  const Accounts accounts(profile, peak_of);
  Record summary = summary_of(profile, accounts);
  for (const Field& line : answer_of(profile, accounts)) summary.push_back(line);
  report.add({"summary", "Summary", Section::Form::record, {summary}});

  const double threads = accounts.host.sum().totals.host_seconds;
  report.add({"host", "The threads' time inside the library", Section::Form::table,
              accounts.host.rows(
                  most_rows, "name",
                  [](const Item& item) { return item.totals.host_seconds + item.totals.background_seconds; },
                  [&](const Item& item) -> Record {
                    return {
                        {"seconds", "seconds", item.totals.host_seconds, "{:.3f}"},
                        {"percent", "share", percent(item.totals.host_seconds, threads), "{:.1f}%"},
                        {"background_seconds", "in background", unless_zero(item.totals.background_seconds), "{:.3f}"}};
                  })});

  const auto seconds_of = [](const Item& item) { return item.totals.seconds; };
  const double busy = accounts.kernel_seconds + accounts.copy_seconds;
  report.add({"device", "The device's time", Section::Form::table,
              accounts.device.rows(most_rows, "case", seconds_of, [&](const Item& item) -> Record {
                const ProfileTotals& totals = item.totals;
                const double giga = totals.seconds > 0 ? 1e-9 / totals.seconds : 0;
                return {{"seconds", "seconds", totals.seconds, "{:.3f}"},
                        {"percent", "share", percent(totals.seconds, busy), "{:.1f}%"},
                        {"gflops", "GFLOP/s", unless_zero(giga * totals.flops), "{:.1f}"},
                        {"gbytes_per_second", "GB/s", unless_zero(giga * totals.bytes), "{:.1f}"},
                        {"gain_seconds", "gain at most", unless_zero(item.gain), "{:.3f}"}};
              })});

  report.add(
      {"left_to_host", "Left to the host", Section::Form::table,
       accounts.left_to_host.rows(
           most_rows, "reason", [](const Item& item) { return std::pair(item.totals.seconds, item.totals.calls); },
           [](const Item& item) -> Record {
             return {{"seconds", "seconds", unless_zero(item.totals.seconds), "{:.3f}"},
                     {"gflop", "GFLOP", unless_zero(1e-9 * item.totals.flops), "{:.3f}"}};
           })});
}

}  // namespace xs::apps

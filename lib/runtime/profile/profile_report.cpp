#include "runtime/profile/profile_report.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "runtime/batch_job.hpp"
#include "runtime/profile/command_times.hpp"
#include "runtime/profile/trace.hpp"
#include "runtime/settings.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/guest.hpp"
#include "support/json.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

std::atomic<bool> has_reported = false;

double seconds_since_loading() { return 1e-9 * static_cast<double>(nanoseconds_now()); }

// Each list has its longest time first.
struct Rows {
  Rows() {
    std::vector<UsageRow> all = profile().rows();
    std::ranges::stable_sort(all, std::greater(), [](const UsageRow& row) {
      return std::pair(row.totals.device_seconds, row.totals.host_seconds + row.totals.background_seconds);
    });
    for (const UsageRow& row : all) {
      const Activity activity = row.key.activity;
      (activity == Activity::routine ? routines : activity == Activity::host ? left_to_host : others).push_back(row);
      if (activity != Activity::host) thread_seconds += row.totals.host_seconds;
    }
  }

  std::vector<UsageRow> routines, others, left_to_host;
  double thread_seconds = 0;
};

std::string table_of_routines(const std::vector<UsageRow>& rows) {
  std::string table =
      formatted("\n{:<10} {:<4} {:<26} {:<9} {:>9} {:>10} {:>10} {:>10} {:>8} {:>6} {:>10}", "routine", "type", "shape",
                "variant", "calls", "GFLOP", "GB", "device ms", "stack", "C-run", "host ms");
  for (const auto& [key, totals] : rows) {
    table +=
        formatted("\n{:<10} {:<4} {:<26} {:<9} {:>9} {:>10.3f} {:>10.3f} {:>10.3f} {:>8.0f} {:>6.1f} {:>10.3f}",
                  key.routine, key.type, key.shape, key.variant, totals.calls, 1e-9 * totals.flops, 1e-9 * totals.bytes,
                  1e3 * totals.device_seconds, totals.stack_size, totals.c_run_length, 1e3 * totals.host_seconds);
  }
  return table;
}

std::string table_of_activities(const std::vector<UsageRow>& rows) {
  std::map<Activity, UsageTotals> sums;
  for (const auto& [key, totals] : rows) {
    UsageTotals& sum = sums[key.activity];
    sum.calls += totals.calls;
    sum.host_seconds += totals.host_seconds;
    sum.background_seconds += totals.background_seconds;
  }
  std::string table = formatted("\n{:<10} {:>9} {:>10} {:>14}", "activity", "count", "host ms", "background ms");
  for (const auto& [activity, sum] : sums) {
    table += formatted("\n{:<10} {:>9} {:>10.3f} {:>14.3f}", name_of(activity), sum.calls, 1e3 * sum.host_seconds,
                       1e3 * sum.background_seconds);
  }
  return table;
}

Json document_of(const Rows& rows) {
  Json entries = Json::array(), activities = Json::array(), left_to_host = Json::array();
  for (const auto& [key, totals] : rows.routines) {
    entries.push_back({{"routine", key.routine},
                       {"device", key.device},
                       {"type", key.type},
                       {"shape", key.shape},
                       {"variant", key.variant},
                       {"calls", totals.calls},
                       {"flops", totals.flops},
                       {"bytes", totals.bytes},
                       {"samples", totals.samples},
                       {"seconds", totals.device_seconds},
                       {"stack_size", totals.stack_size},
                       {"c_run_length", totals.c_run_length},
                       {"host_seconds", totals.host_seconds}});
  }
  for (const auto& [key, totals] : rows.others) {
    activities.push_back({{"activity", name_of(key.activity)},
                          {"name", key.routine},
                          {"calls", totals.calls},
                          {"host_seconds", totals.host_seconds},
                          {"background_seconds", totals.background_seconds}});
  }
  for (const auto& [key, totals] : rows.left_to_host) {
    left_to_host.push_back({{"routine", key.routine},
                            {"type", key.type},
                            {"shape", key.shape},
                            {"reason", key.reason},
                            {"calls", totals.calls},
                            {"flops", totals.flops},
                            {"seconds", totals.host_seconds}});
  }
  const auto rank = settings().rank;
  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  return {{"format", kProfileFormat},
          {"version", kProfileVersion},
          {"host", host_name()},
          {"rank", rank ? Json(rank->index) : Json()},
          {"ranks", rank ? rank->count : 0},
          {"job", batch_job().id},
          {"task", batch_job().task},
          {"launch", batch_job().launch},
          {"started_at", now - seconds_since_loading()},
          {"saved_at", now},
          {"inside_seconds", seconds_with_a_thread_inside()},
          {"entries", entries},
          {"activities", activities},
          {"left_to_host", left_to_host}};
}

void write_files() {
  save_trace();
  if (settings().profile_file.empty()) return;
  try {
    write_file_atomically(path_for_task(settings().profile_file), json_text(document_of(Rows()), 2) + '\n');
  } catch (const std::exception& error) {
    warn_once(formatted("the usage profile is not saved: {}", error.what()));
  }
}

}  // namespace

void print_profile() {
  if (has_reported.exchange(true) || !settings().print_profile) return;
  const Rows rows;
  const auto rank = settings().rank;
  std::string text = formatted("usage profile{}: {:.3f} s of {:.3f} s inside the library, {:.3f} s over all threads",
                               rank ? formatted(" of rank {}", rank->index) : "", seconds_with_a_thread_inside(),
                               seconds_since_loading(), rows.thread_seconds);
  text += table_of_routines(rows.routines) + table_of_activities(rows.others);
  for (const auto& [key, totals] : rows.left_to_host)
    text += formatted("\nleft to the host: {} calls of {}: {}", totals.calls, key.routine, key.reason);
  log_line(text);
}

void save_profile() {
  if (!is_profiling()) return;
  CommandTimes::collect_everywhere();
  write_files();
}

void report_profile_at_exit() {
  static const pid_t process = ::getpid();
  std::atexit([] {
    if (has_reported || ::getpid() != process) return;
    as_guest([] {
      if (Rows().left_to_host.empty()) return;
      write_files();
      print_profile();
    });
  });
}

}  // namespace xs

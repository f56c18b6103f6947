#include "runtime/profile/profile_report.hpp"

#include <algorithm>
#include <chrono>

#include "runtime/batch_job.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/settings.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

using Clock = std::chrono::system_clock;

double unix_time(Clock::time_point time) { return std::chrono::duration<double>(time.time_since_epoch()).count(); }

// Kept as an integer: the library may be loaded while the program traps floating-point exceptions.
const Clock::time_point loaded_at = Clock::now();

double ratio(double dividend, double divisor) { return divisor > 0 ? dividend / divisor : 0; }

// The sampled time, scaled to all calls by the bytes that they moved.
double estimated_seconds(const UsageTotals& totals) {
  return totals.sampled_seconds * ratio(totals.all.bytes, totals.sampled.bytes);
}

double stack_size(const UsageTotals& totals) { return ratio(totals.all.entries, static_cast<double>(totals.calls)); }

double c_run_length(const UsageTotals& totals) { return ratio(totals.sampled.entries, totals.sampled.c_runs); }

std::vector<UsageRow> rows_by_time() {
  std::vector<UsageRow> rows = profile().snapshot();
  std::stable_sort(rows.begin(), rows.end(), [](const UsageRow& a, const UsageRow& b) {
    return estimated_seconds(a.totals) > estimated_seconds(b.totals);
  });
  return rows;
}

}  // namespace

void print_profile() {
  if (!settings().print_profile) return;
  const auto rank = settings().rank;
  std::string table = formatted("usage profile{}\n{:<10} {:<4} {:<16} {:<9} {:>9} {:>10} {:>10} {:>10} {:>8} {:>6}",
                                rank ? formatted(" of rank {}", rank->index) : "", "routine", "type", "shape",
                                "variant", "calls", "GFLOP", "GB", "ms", "stack", "C-run");
  for (const auto& [key, totals] : rows_by_time()) {
    table += formatted("\n{:<10} {:<4} {:<16} {:<9} {:>9} {:>10.3f} {:>10.3f} {:>10.3f} {:>8.0f} {:>6.1f}", key.routine,
                       key.type, key.shape, key.variant, totals.calls, 1e-9 * totals.all.flops, 1e-9 * totals.all.bytes,
                       1e3 * estimated_seconds(totals), stack_size(totals), c_run_length(totals));
  }
  log_line(table);
}

void save_profile() {
  if (settings().profile_file.empty()) return;

  Json entries = Json::array();
  for (const auto& [key, totals] : rows_by_time()) {
    entries.push_back({{"routine", key.routine},
                       {"device", key.device},
                       {"type", key.type},
                       {"shape", key.shape},
                       {"variant", key.variant},
                       {"calls", totals.calls},
                       {"flops", totals.all.flops},
                       {"bytes", totals.all.bytes},
                       {"samples", totals.samples},
                       {"seconds", estimated_seconds(totals)},
                       {"stack_size", stack_size(totals)},
                       {"c_run_length", c_run_length(totals)}});
  }
  const auto rank = settings().rank;
  const Json document = {{"format", kProfileFormat},
                         {"version", kProfileVersion},
                         {"host", host_name()},
                         {"rank", rank ? Json(rank->index) : Json()},
                         {"ranks", rank ? rank->count : 0},
                         {"job", batch_job().id},
                         {"task", batch_job().task},
                         {"launch", batch_job().launch},
                         {"started_at", unix_time(loaded_at)},
                         {"saved_at", unix_time(Clock::now())},
                         {"entries", entries}};
  try {
    write_file_atomically(path_for_task(settings().profile_file), json_text(document, 2) + '\n');
  } catch (const std::exception& error) {
    warn_once(formatted("the usage profile is not saved: {}", error.what()));
  }
}

}  // namespace xs

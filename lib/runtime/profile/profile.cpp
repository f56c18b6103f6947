#include "runtime/profile/profile.hpp"

#include <algorithm>

#include "runtime/fork.hpp"
#include "runtime/profile/command_times.hpp"
#include "runtime/profile/trace.hpp"
#include "support/immortal.hpp"

namespace xs {
namespace {

thread_local int unprofiled_depth = 0;

double ratio(double dividend, double divisor) { return divisor > 0 ? dividend / divisor : 0; }

double seconds_in(std::int64_t nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); }

double estimated_device_seconds(const Usage& usage) {
  const Usage::Timed& like_the_rest = usage.sampled.nanoseconds > 0 ? usage.sampled : usage.exact;
  const double untimed = std::max(0.0, usage.size - usage.exact.size - usage.sampled.size);
  return seconds_in(usage.exact.nanoseconds + usage.sampled.nanoseconds) +
         untimed * ratio(seconds_in(like_the_rest.nanoseconds), like_the_rest.size);
}

UsageTotals totals_of(const Usage& usage) {
  return {.calls = usage.calls,
          .samples = usage.exact.calls + usage.sampled.calls,
          .flops = usage.flops,
          .bytes = usage.bytes,
          .stack_size = ratio(usage.entries, static_cast<double>(usage.calls)),
          .c_run_length = ratio(usage.entries_in_c_runs, usage.c_runs),
          .device_seconds = estimated_device_seconds(usage),
          .host_seconds = seconds_in(usage.host_nanoseconds),
          .background_seconds = seconds_in(usage.background_nanoseconds)};
}

// An event costs microseconds in the driver, which is little beside a long command.
bool is_always_timed(const Usage& usage) {
  constexpr std::uint64_t kFirstCommands = 32, kLongNanoseconds = 500'000;
  const std::uint64_t commands = usage.exact.commands + usage.sampled.commands;
  const auto nanoseconds = static_cast<std::uint64_t>(usage.exact.nanoseconds + usage.sampled.nanoseconds);
  return is_tracing() || commands < kFirstCommands || nanoseconds >= kLongNanoseconds * commands;
}

// One call in 16, by the golden ratio, so as not to keep step with a loop of the program's.
bool is_sampled(std::uint64_t call) { return (call * 0x9e3779b97f4a7c15U) >> 60U == 0; }

void add_if_any(std::atomic<double>& sum, double value) {
  if (value != 0) sum += value;
}

}  // namespace

Usage::Usage(const UsageKey& name)
    : texts{std::string(name.routine), std::string(name.device),  std::string(name.type),
            std::string(name.shape),   std::string(name.variant), std::string(name.reason)},
      key{texts[0], texts[1], texts[2], texts[3], texts[4], name.activity, texts[5]},
      label(is_tracing() ? trace_label(key) : "") {}

// Each thread remembers the rows that it has used, and so seldom needs the lock.
Usage* Profile::usage(const UsageKey& key) noexcept {
  thread_local std::array<Usage*, 128> recent{};
  auto hash = static_cast<std::size_t>(key.activity);
  for (const std::string_view text : {key.routine, key.type, key.shape})
    hash = 31 * hash + std::hash<std::string_view>()(text);
  Usage*& found = recent[hash % recent.size()];
  if (found != nullptr && found->key == key) return found;
  try {
    return is_forked_child ? nullptr : found = &find_or_add(key);  // a thread of the parent may have held the lock
  } catch (const std::exception&) {
    return nullptr;
  }
}

Usage& Profile::find_or_add(UsageKey key) {
  constexpr std::size_t kMaxRows = 30000;  // so that the saved profile is not too large to be read
  const std::lock_guard lock(mutex_);
  if (usages_.size() >= kMaxRows && !usages_.contains(key)) key = {.routine = "other", .activity = key.activity};
  if (const auto found = usages_.find(key); found != usages_.end()) return *found->second;
  auto usage = std::make_unique<Usage>(key);
  const UsageKey own_key = usage->key;
  return *usages_.emplace(own_key, std::move(usage)).first->second;
}

std::vector<UsageRow> Profile::snapshot() {
  CommandTimes::collect_everywhere();
  std::vector<UsageRow> routines = rows();
  std::erase_if(routines, [](const UsageRow& row) { return row.key.activity != Activity::routine; });
  return routines;
}

std::vector<UsageRow> Profile::rows() {
  const std::lock_guard lock(mutex_);
  std::vector<UsageRow> all;
  for (const auto& [key, usage] : usages_) {
    if (usage->calls > 0) all.push_back({key, totals_of(*usage)});
  }
  return all;
}

Profile& profile() { return immortal<Profile>(); }

UnprofiledScope::UnprofiledScope() { ++unprofiled_depth; }

UnprofiledScope::~UnprofiledScope() { --unprofiled_depth; }

bool UnprofiledScope::is_active() { return unprofiled_depth > 0; }

void CountedCall::start(Usage& usage) {
  if (UnprofiledScope::is_active()) return;
  timing_ = is_always_timed(usage) ? Timing::exact : is_sampled(usage.calls) ? Timing::sampled : Timing::none;
  counts_ = false;
  begin(usage);
}

void CountedCall::add(const Work& work) {
  counts_ = true;
  Usage& usage = *usage_;
  ++usage.calls;
  add_if_any(usage.flops, work.flops);
  add_if_any(usage.bytes, work.bytes);
  add_if_any(usage.entries, work.entries);
  add_if_any(usage.c_runs, work.c_runs);
  add_if_any(usage.entries_in_c_runs, work.c_runs > 0 ? work.entries : 0);
  const double size = work.flops > 0 ? work.flops : work.bytes > 0 ? work.bytes : std::max(1.0, work.entries);
  usage.size += size;
  if (timing_ == Timing::none) return;
  Usage::Timed& timed = timing_ == Timing::exact ? usage.exact : usage.sampled;
  ++timed.calls;
  timed.size += size;
}

void count_host_call(UsageKey key, double flops, double seconds) noexcept {
  constexpr std::size_t kLongestReason = 200;
  constexpr std::uint64_t kMostTraced = 1000;  // of those that are not timed; small BLAS calls come by the million
  if (!is_profiling()) return;
  key.activity = Activity::host;
  key.reason = key.reason.substr(0, std::min(kLongestReason, key.reason.find('\n')));
  Usage* usage = profile().usage(key);
  if (usage == nullptr) return;
  const std::int64_t now = nanoseconds_now();
  const auto nanoseconds = static_cast<std::int64_t>(std::min(1e9 * seconds, static_cast<double>(now)));
  add_if_any(usage->flops, flops);
  if (nanoseconds > 0) usage->host_nanoseconds += nanoseconds;
  if ((++usage->calls <= kMostTraced || nanoseconds > 0) && is_tracing())
    trace_on_this_thread(*usage, now - nanoseconds, now, false);
}

}  // namespace xs

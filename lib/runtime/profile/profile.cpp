#include "runtime/profile/profile.hpp"

#include <bit>
#include <optional>

#include "runtime/settings.hpp"
#include "support/immortal.hpp"

namespace xs {
namespace {

thread_local int unprofiled_depth = 0;

void accumulate(Work& sum, const Work& work) {
  sum.flops += work.flops;
  sum.bytes += work.bytes;
  sum.entries += work.entries;
  sum.c_runs += work.c_runs;
}

// Never throws: the command is already enqueued, and a failure is for its stream to report.
std::optional<double> duration_of(const cl::Event& first, const cl::Event& event) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  if (event() == nullptr || clWaitForEvents(1, &event()) != CL_SUCCESS ||
      clGetEventProfilingInfo(first(), CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr) != CL_SUCCESS ||
      clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr) != CL_SUCCESS ||
      end < start) {
    return std::nullopt;
  }
  return 1e-9 * static_cast<double>(end - start);
}

}  // namespace

Usage* Profile::usage(const UsageKey& key) {
  const std::lock_guard lock(mutex_);
  return &usages_[key];
}

std::vector<UsageRow> Profile::snapshot() {
  const std::lock_guard lock(mutex_);
  std::vector<UsageRow> rows;
  for (auto& [key, usage] : usages_) {
    const std::lock_guard usage_lock(usage.mutex);
    if (usage.totals.calls > 0) rows.push_back({key, usage.totals});
  }
  return rows;
}

bool is_profiling() { return settings().print_profile || !settings().profile_file.empty(); }

Profile& profile() { return immortal<Profile>(); }

UnprofiledScope::UnprofiledScope() { ++unprofiled_depth; }

UnprofiledScope::~UnprofiledScope() { --unprofiled_depth; }

bool UnprofiledScope::is_active() { return unprofiled_depth > 0; }

bool CountedCall::is_due(Usage& usage) {
  // A timed call waits for the device, so under 1% are timed. Calls 1, 2, 4 and so on cover routines that are rare.
  constexpr std::uint64_t kInterval = 128;
  const std::lock_guard lock(usage.mutex);
  const std::uint64_t call = usage.totals.calls + 1;
  return std::has_single_bit(call) || call % kInterval == 0;
}

void CountedCall::add(const Work& work) {
  const std::optional<double> seconds =
      is_sampled_ ? duration_of(first_event_() != nullptr ? first_event_ : event_, event_) : std::nullopt;
  const std::lock_guard lock(usage_->mutex);
  UsageTotals& totals = usage_->totals;
  ++totals.calls;
  accumulate(totals.all, work);
  if (!seconds) return;
  ++totals.samples;
  accumulate(totals.sampled, work);
  totals.sampled_seconds += *seconds;
}

}  // namespace xs

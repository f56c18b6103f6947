#include "runtime/profile/span.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "runtime/profile/profile.hpp"
#include "runtime/profile/profile_report.hpp"
#include "runtime/profile/trace.hpp"
#include "runtime/settings.hpp"

namespace xs {
namespace {

using Clock = std::chrono::steady_clock;

const Clock::time_point loaded_at = Clock::now();

thread_local Span* innermost = nullptr;
thread_local bool is_background_thread = false;

// The first thread to enter subtracts the time, and the last to leave adds it.
std::atomic<int> threads_inside = 0;
std::atomic<std::int64_t> nanoseconds_inside = 0;

}  // namespace

std::atomic<Profiling> profiling = Profiling::unread;

std::string_view name_of(Activity activity) {
  constexpr std::array kNames = {"routine", "call",     "start", "select", "compile", "load",   "store",
                                 "check",   "allocate", "stage", "wait",   "host",    "command"};
  return kNames.at(static_cast<std::size_t>(activity));
}

bool start_profiling() noexcept {
  try {
    static const bool is_on = [] {
      const Settings& wanted = settings();
      if (!wanted.print_profile && wanted.profile_file.empty() && wanted.trace_file.empty()) return false;
      start_trace();
      report_profile_at_exit();
      return true;
    }();
    profiling = is_on ? Profiling::on : Profiling::off;
    return is_on;
  } catch (const std::exception&) {
    return false;  // memory has run out, and the next call tries again
  }
}

std::int64_t nanoseconds_now() { return std::chrono::nanoseconds(Clock::now() - loaded_at).count(); }

Span* Span::current() { return innermost; }

void Span::mark_background_thread() { is_background_thread = true; }

void Span::begin(Activity activity, std::string_view name) noexcept {
  // A check's allocations and waits are part of what it costs.
  const bool is_build = activity == Activity::compile || activity == Activity::load;
  if (innermost != nullptr && innermost->usage_->key.activity == Activity::check && !is_build) return;
  if (name.empty() && innermost != nullptr) name = innermost->usage_->key.routine;
  if (Usage* usage = profile().usage({.routine = name, .activity = activity})) {
    ++usage->calls;
    begin(*usage);
  }
}

void Span::begin(Usage& usage) noexcept {
  usage_ = &usage;
  outer_ = std::exchange(innermost, this);
  began_at_ = nanoseconds_now();
  if (outer_ == nullptr && !is_background_thread && threads_inside++ == 0) nanoseconds_inside -= began_at_;
}

void Span::end() noexcept {
  const std::int64_t ended_at = nanoseconds_now(), nanoseconds = ended_at - began_at_;
  innermost = outer_;
  if (outer_ == nullptr && !is_background_thread && --threads_inside == 0) nanoseconds_inside += ended_at;
  if (outer_ != nullptr) outer_->inner_nanoseconds_ += counts_ ? nanoseconds : inner_nanoseconds_;
  if (!counts_) return;
  (is_background_thread ? usage_->background_nanoseconds : usage_->host_nanoseconds) +=
      nanoseconds - inner_nanoseconds_;
  if (is_tracing()) trace_on_this_thread(*usage_, began_at_, ended_at, is_background_thread);
}

double seconds_with_a_thread_inside() {
  const std::int64_t nanoseconds = nanoseconds_inside + (threads_inside > 0 ? nanoseconds_now() : 0);
  return 1e-9 * static_cast<double>(std::clamp<std::int64_t>(nanoseconds, 0, nanoseconds_now()));
}

}  // namespace xs

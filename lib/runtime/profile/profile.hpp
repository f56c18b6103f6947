// The usage profile (LIBXSTREAM_PROFILE). Every call is counted and timed on the host, and some on the device.
//
// A routine is accounted for like this:
//   CountedCall counted(is_profiling() ? profile().usage({"gemm", device, type, shape, variant}) : nullptr);
//   ... launches and copies, on any streams ...
//   counted.commit({.flops = ..., .bytes = ...});
#pragma once

#include <array>
#include <atomic>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/profile/span.hpp"

namespace xs {

struct UsageKey {
  std::string_view routine{}, device{}, type{}, shape{}, variant{};
  Activity activity = Activity::routine;
  std::string_view reason{};  // why a call was left to the host
  auto operator<=>(const UsageKey&) const = default;
};

struct Work {
  double flops = 0;
  double bytes = 0;
  double entries = 0;  // of a stack
  double c_runs = 0;   // runs of equal C in that stack; 0 if they were not counted
};

// A row of the profile. Many threads add to it at once, and none may sleep for that.
struct Usage {
  // The calls whose commands were timed.
  struct Timed {
    std::atomic<std::uint64_t> calls = 0, commands = 0;
    std::atomic<double> size = 0;
    std::atomic<std::int64_t> nanoseconds = 0;
  };

  explicit Usage(const UsageKey& name);

  std::array<std::string, 6> texts;
  UsageKey key;       // refers to `texts`
  std::string label;  // for the trace: the inside of a JSON string

  std::atomic<std::uint64_t> calls = 0;
  std::atomic<std::int64_t> host_nanoseconds = 0, background_nanoseconds = 0;
  std::atomic<double> flops = 0, bytes = 0, entries = 0;
  std::atomic<double> c_runs = 0, entries_in_c_runs = 0;
  std::atomic<double> size = 0;  // what the device's time is taken to be in proportion to
  Timed exact, sampled;          // the sampled calls stand for those that were not timed too
};

struct UsageTotals {
  std::uint64_t calls = 0;
  std::uint64_t samples = 0;  // calls that were timed on the device
  double flops = 0, bytes = 0;
  double stack_size = 0, c_run_length = 0;
  double device_seconds = 0;  // of all calls, estimated from the samples
  double host_seconds = 0, background_seconds = 0;
};

struct UsageRow {
  UsageKey key;
  UsageTotals totals;
};

class Profile {
 public:
  // The address stays valid. Null if memory has run out.
  Usage* usage(const UsageKey& key) noexcept;
  // The routines, with the commands that have ended so far.
  std::vector<UsageRow> snapshot();
  // The rows of all activities as they stand. This does not call the driver.
  std::vector<UsageRow> rows();

 private:
  Usage& find_or_add(UsageKey key);

  std::mutex mutex_;
  std::map<UsageKey, std::unique_ptr<Usage>> usages_;
};

Profile& profile();

// Routines and copies on this thread get no row of their own, but belong to the routine around them.
class UnprofiledScope {
 public:
  UnprofiledScope();
  UnprofiledScope(const UnprofiledScope&) = delete;
  UnprofiledScope& operator=(const UnprofiledScope&) = delete;
  ~UnprofiledScope();
  static bool is_active();
};

// One call of a routine. The commands that this thread enqueues meanwhile make up its time on the device. With a null
// `usage`, or inside an UnprofiledScope, it does nothing.
class CountedCall : Span {
 public:
  explicit CountedCall(Usage* usage) {
    if (usage != nullptr) start(*usage);
  }

  // After the commands were enqueued. A call that never gets here is not counted.
  void commit(const Work& work) {
    if (usage_ != nullptr) add(work);
  }

 private:
  void start(Usage& usage);
  void add(const Work& work);
};

// Counts a call that the host does in the device's place. `key` needs a routine and a reason, such as "too small to pay
// for the copies". `seconds` is what the host has just taken for it, if that is known.
void count_host_call(UsageKey key, double flops = 0, double seconds = 0) noexcept;

}  // namespace xs

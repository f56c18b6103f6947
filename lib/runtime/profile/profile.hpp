// The usage profile (LIBXSTREAM_PROFILE): every call is counted, and a few are timed.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/opencl.hpp"

namespace xs {

struct UsageKey {
  std::string routine, device, type, shape, variant;
  auto operator<=>(const UsageKey&) const = default;
};

struct Work {
  double flops = 0;
  double bytes = 0;
  double entries = 0;  // of a stack
  double c_runs = 0;   // runs of equal C in that stack; only sampled calls count them
};

struct UsageTotals {
  std::uint64_t calls = 0;
  std::uint64_t samples = 0;
  Work all;
  Work sampled;
  double sampled_seconds = 0;
};

struct Usage {
  std::mutex mutex;
  UsageTotals totals;
};

struct UsageRow {
  UsageKey key;
  UsageTotals totals;
};

class Profile {
 public:
  // The address stays valid, so that hot paths look it up once.
  Usage* usage(const UsageKey& key);
  std::vector<UsageRow> snapshot();

 private:
  std::mutex mutex_;
  std::map<UsageKey, Usage> usages_;
};

bool is_profiling();
Profile& profile();

// Keeps the library's own transfers on this thread out of the profile.
class UnprofiledScope {
 public:
  UnprofiledScope();
  UnprofiledScope(const UnprofiledScope&) = delete;
  UnprofiledScope& operator=(const UnprofiledScope&) = delete;
  ~UnprofiledScope();
  static bool is_active();
};

// One call that enqueues commands on one stream. With a null `usage` it does nothing.
class CountedCall {
 public:
  explicit CountedCall(Usage* usage) : usage_(usage), is_sampled_(usage != nullptr && is_due(*usage)) {}

  [[nodiscard]] bool is_sampled() const { return is_sampled_; }
  // To be handed to the last command.
  cl_event* event() { return is_sampled_ ? &event_() : nullptr; }
  // And this to the first, if there are several.
  cl_event* first_event() { return is_sampled_ ? &first_event_() : nullptr; }
  // After the commands were enqueued. A sampled call waits for it.
  void commit(const Work& work) {
    if (usage_ != nullptr) add(work);
  }

 private:
  static bool is_due(Usage& usage);
  void add(const Work& work);

  Usage* usage_;
  bool is_sampled_;
  cl::Event first_event_, event_;
};

}  // namespace xs

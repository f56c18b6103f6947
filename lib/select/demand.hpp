#pragma once

#include <atomic>
#include <functional>
#include <memory>

namespace xs {

// The work that a problem has had while it ran on a general kernel.
class Demand : public std::enable_shared_from_this<Demand> {
 public:
  // In multiply-adds. Less than this takes a GPU under a millisecond, and a core under a second, with any kernel.
  static constexpr double kWorthCompiling = 1e9;

  // Runs `build` in the background when the work reaches kWorthCompiling.
  template <class Build>
  void add(double work, const Build& build) {
    if (work_.load(std::memory_order_relaxed) >= kWorthCompiling) return;
    const double before = work_.fetch_add(work, std::memory_order_relaxed);
    if (before < kWorthCompiling && before + work >= kWorthCompiling) start(build);
  }

 private:
  void start(std::function<void()> build);

  std::atomic<double> work_ = 0;
  int attempts_left_ = 3;
};

}  // namespace xs

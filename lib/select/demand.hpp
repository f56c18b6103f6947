#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace xs {

// The work, in multiply-adds, that a problem has had while it ran on a general kernel.
class Demand : public std::enable_shared_from_this<Demand> {
 public:
  explicit Demand(bool is_on_cpu) : is_on_cpu_(is_on_cpu) {}

  // Runs `build` in the background once the work is worth it.
  template <class Build>
  void add(double work, const Build& build) {
    if (!has_started_.load(std::memory_order_relaxed) && count(work) && !has_started_.exchange(true)) start(build);
  }

  // Adds work that was submitted in the given hundredth of a second, and returns whether a kernel now pays.
  bool count(double work, std::int64_t period = current_period());

 private:
  static std::int64_t current_period();
  void start(std::function<void()> build);

  bool is_on_cpu_;
  std::atomic<bool> has_started_ = false;
  std::atomic<double> work_ = 0, work_in_period_ = 0;
  std::atomic<std::int64_t> period_ = 0;
  int attempts_left_ = 3;
};

}  // namespace xs

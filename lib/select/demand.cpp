#include "select/demand.hpp"

#include <chrono>

#include "runtime/background.hpp"
#include "runtime/error.hpp"
#include "support/log.hpp"

namespace xs {

std::int64_t Demand::current_period() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(10);
}

// A compilation holds up a job on all cores by some 0.1 s, even from the background: it takes the driver's locks and a
// core. A GPU mostly waits for the host, so there a kernel pays only after much work, or if the GPU is kept busy.
bool Demand::count(double work, std::int64_t period) {
  constexpr double kWorthOnCpu = 1e9;   // up to a second of a core
  constexpr double kWorthOnGpu = 5e11;  // 0.1 s of an H100
  constexpr double kBusyPeriod = 1e10;  // a fifth of a period there
  const double total = work_ += work;
  if (is_on_cpu_) return total >= kWorthOnCpu;
  if (period_.exchange(period) != period) work_in_period_ = 0;
  return (work_in_period_ += work) >= kBusyPeriod || total >= kWorthOnGpu;
}

void Demand::start(std::function<void()> build) {
  // The count starts again when the job has run or is dropped, since its program may later leave the memory.
  const std::shared_ptr<Demand> restart(this, [self = shared_from_this()](Demand* demand) {
    demand->work_ = demand->work_in_period_ = 0;
    demand->has_started_ = demand->attempts_left_ <= 0;
  });
  run_in_background(Priority::idle, [restart, build = std::move(build)] {
    try {
      build();
    } catch (const std::exception&) {
      const Error error = current_error();
      const bool may_pass = error.status() != Status::build && error.status() != Status::unsupported;
      restart->attempts_left_ = may_pass ? restart->attempts_left_ - 1 : 0;
      warn_once(formatted("{}; the general kernel stays in use", error.what()));
    }
  });
}

}  // namespace xs

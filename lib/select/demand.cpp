#include "select/demand.hpp"

#include "runtime/background.hpp"
#include "runtime/error.hpp"
#include "support/log.hpp"

namespace xs {

void Demand::start(std::function<void()> build) {
  // The count starts again when the job has run or is dropped, since its program may later leave the memory.
  const std::shared_ptr<Demand> restart(this, [self = shared_from_this()](Demand* demand) {
    if (demand->attempts_left_ > 0) demand->work_ = 0;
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

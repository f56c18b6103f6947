#include "runtime/quirks/driver_lock.hpp"

#include <chrono>

namespace xs {

std::uint32_t DriverLock::acquire() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kLongestTurn(50);
  for (;;) {
    std::uint32_t seen = state_.load(std::memory_order_relaxed);
    if (seen % 2 != 0) {
      const Clock::time_point deadline = Clock::now() + kLongestTurn;
      bool is_same_holder = true;
      while (is_same_holder && Clock::now() < deadline) is_same_holder = state_.load(std::memory_order_relaxed) == seen;
      if (!is_same_holder) continue;
    }
    const std::uint32_t ticket = (seen + 1) | 1U;
    if (state_.compare_exchange_strong(seen, ticket)) return ticket;
  }
}

}  // namespace xs

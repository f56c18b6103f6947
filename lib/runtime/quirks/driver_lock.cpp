#include "runtime/quirks/driver_lock.hpp"

#include <chrono>
#include <thread>

namespace xs {
namespace {

using Clock = std::chrono::steady_clock;

std::size_t number_of_this_thread() {
  static std::atomic<std::size_t> count = 0;
  thread_local const std::size_t number = count++;
  return number;
}

}  // namespace

void DriverLock::Request::execute() {
  try {
    call(closure);
  } catch (...) {
    failure = std::current_exception();
  }
  is_done.store(true, std::memory_order_release);
}

std::uint32_t DriverLock::try_acquire(std::uint32_t seen) {
  const std::uint32_t ticket = (seen + 1) | 1U;
  return state_.compare_exchange_strong(seen, ticket) ? ticket : 0;
}

void DriverLock::serve_and_release(std::uint32_t ticket) {
  constexpr int kMostCalls = 64;  // the holder has its own work to return to
  int served = 0;
  for (int before = -1; served > before && served < kMostCalls;) {
    before = served;
    for (std::atomic<Request*>& slot : waiting_) {
      Request* request = slot.load(std::memory_order_relaxed) != nullptr ? slot.exchange(nullptr) : nullptr;
      if (request == nullptr) continue;
      request->execute();
      ++served;
      if (!state_.compare_exchange_strong(ticket, ticket + 2)) return;
      ticket += 2;
    }
  }
  state_.compare_exchange_strong(ticket, ticket + 1);
}

void DriverLock::run(Request& request) {
  constexpr std::chrono::microseconds kLongestCall(200);
  std::uint32_t seen = state_.load(std::memory_order_relaxed);
  std::uint32_t ticket = seen % 2 == 0 ? try_acquire(seen) : 0;
  std::atomic<Request*>& slot = waiting_[number_of_this_thread() % waiting_.size()];
  Request* empty = nullptr;
  if (ticket != 0 || !slot.compare_exchange_strong(empty, &request)) {
    request.execute();
  } else {
    for (auto since = Clock::now(); ticket == 0 && !request.is_done.load(std::memory_order_acquire);) {
      const auto now = Clock::now();
      if (const std::uint32_t state = state_.load(std::memory_order_relaxed); state != seen) seen = state, since = now;
      const bool is_stuck = now - since > kLongestCall;
      if (slot.load(std::memory_order_relaxed) != &request) {
        if (is_stuck) std::this_thread::yield();  // the thread that makes our call may need this core
      } else if (seen % 2 == 0 || is_stuck) {
        ticket = try_acquire(seen);
      }
    }
  }
  if (ticket != 0) serve_and_release(ticket);
  // An earlier holder may still be in our call, or this thread has lost the lock before it came to its own slot.
  if (Request* own = &request; !request.is_done && slot.compare_exchange_strong(own, nullptr)) request.execute();
  while (!request.is_done.load(std::memory_order_acquire)) std::this_thread::yield();
  if (request.failure) std::rethrow_exception(request.failure);
}

}  // namespace xs

// NVIDIA's enqueue calls take about 3 us from one thread, and over 100 us when 16 threads make them at once, since they
// sleep on the driver's lock. Can go when the driver's calls stay cheap without this.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>

namespace xs {

// Flat combining: the thread that holds the lock also makes the calls of those that wait, so the driver's code and data
// stay in one core's cache. It guards no data. So a waiter takes it from a holder that is slow, and nothing can hang on
// it.
class DriverLock {
 public:
  // Returns when `call` has run, on this thread or another. It must not wait for the device or use thread-local data.
  // With a null lock it is simply called.
  template <class Call>
  static void run(DriverLock* lock, const Call& call) {
    if (lock == nullptr) return call();
    Request request{[](const void* closure) { (*static_cast<const Call*>(closure))(); }, &call};
    lock->run(request);
  }

 private:
  struct alignas(64) Request {
    void (*call)(const void* closure);
    const void* closure;
    std::exception_ptr failure{};
    std::atomic<bool> is_done = false;

    void execute();
  };

  void run(Request& request);
  // Returns 0 if the lock has changed since it was `seen`.
  std::uint32_t try_acquire(std::uint32_t seen);
  void serve_and_release(std::uint32_t ticket);

  // Odd while it is held. It grows with each call, which shows that the holder is not stuck.
  alignas(64) std::atomic<std::uint32_t> state_ = 0;
  alignas(64) std::array<std::atomic<Request*>, 64> waiting_{};
};

}  // namespace xs

// NVIDIA's enqueue calls take about 3 us from one thread, and over 100 us when 16 threads make them at once. Threads
// get through sooner if they first queue at a spin lock of ours. Can go when the driver's calls stay cheap without it.
#pragma once

#include <atomic>
#include <cstdint>

namespace xs {

// It guards no data. So a waiter takes it from a holder that is slow, such as one in a blocking copy, and nothing can
// hang on it.
class DriverLock {
 public:
  class Held {
   public:
    // With null it does nothing.
    explicit Held(DriverLock* lock) : lock_(lock), ticket_(lock != nullptr ? lock->acquire() : 0) {}
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() {
      if (lock_ != nullptr) lock_->state_.compare_exchange_strong(ticket_, ticket_ + 1);
    }

   private:
    DriverLock* lock_;
    std::uint32_t ticket_;
  };

 private:
  std::uint32_t acquire();

  // Odd while it is held. Each holder has another number.
  alignas(64) std::atomic<std::uint32_t> state_ = 0;
};

}  // namespace xs

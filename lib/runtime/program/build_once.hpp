#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "runtime/error.hpp"
#include "runtime/profile/span.hpp"

namespace xs {

// Builds a T for each key, once, for any number of threads. Different keys build in parallel. Past `capacity`, the
// key that was used longest ago is forgotten.
template <class Key, class T>
class BuildOnce {
 public:
  explicit BuildOnce(std::size_t capacity = SIZE_MAX) : capacity_(capacity) {}

  // `build` returns a smart pointer. If it throws Status::build or Status::unsupported, every later call does too,
  // without another attempt: DBCSR offers a declined shape again and again. A failure of the driver may pass, so it
  // counts only the third time.
  template <class Build>
  std::shared_ptr<T> get(const Key& key, const Build& build) {
    if (std::shared_ptr<T> ready = find(key)) return ready;
    const std::shared_ptr<Slot> slot = slot_for(key);
    const auto lock = lock_as_wait(slot->mutex, "compiler");
    if (slot->refusal) std::rethrow_exception(slot->refusal);
    try {
      if (!slot->built) slot->built = build();
    } catch (const Error& error) {
      constexpr int kMaxAttempts = 3;
      if (error.status() == Status::build || error.status() == Status::unsupported ||
          (error.status() == Status::driver && ++slot->driver_failures == kMaxAttempts))
        slot->refusal = std::current_exception();
      throw;
    }
    slot->is_ready.store(true, std::memory_order_release);
    return slot->built;
  }

  // Null unless it has been built.
  std::shared_ptr<T> find(const Key& key) {
    const std::shared_lock lock(mutex_);
    const auto found = slots_.find(key);
    if (found == slots_.end()) return nullptr;
    Slot& slot = *found->second;
    // clock_ advances only when a key is added. So this seldom writes, and threads do not contend for the cache line.
    if (slot.last_use.load(std::memory_order_relaxed) != clock_) slot.last_use.store(clock_, std::memory_order_relaxed);
    return slot.is_ready.load(std::memory_order_acquire) ? slot.built : nullptr;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<T> built;
    std::exception_ptr refusal;
    int driver_failures = 0;
    std::atomic<bool> is_ready = false;
    std::atomic<std::uint64_t> last_use = 0;
  };

  std::shared_ptr<Slot> slot_for(const Key& key) {
    std::shared_ptr<Slot> forgotten;  // destroyed after the lock is released
    const std::lock_guard lock(mutex_);
    if (const auto found = slots_.find(key); found != slots_.end()) return found->second;
    if (slots_.size() >= capacity_) {
      const auto last_use = [](const auto& entry) { return entry.second->last_use.load(); };
      forgotten = std::move(slots_.extract(std::ranges::min_element(slots_, {}, last_use)).mapped());
    }
    const auto slot = std::make_shared<Slot>();
    slot->last_use = clock_ + 1;
    clock_ += 2;
    return slots_[key] = slot;
  }

  std::size_t capacity_;
  std::shared_mutex mutex_;
  std::uint64_t clock_ = 0;
  std::map<Key, std::shared_ptr<Slot>> slots_;
};

}  // namespace xs

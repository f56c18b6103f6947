#include "runtime/quirks/driver_lock.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <optional>

namespace xs::test {
namespace {

std::chrono::nanoseconds time_to_take(DriverLock& lock) {
  const auto start = std::chrono::steady_clock::now();
  const DriverLock::Held held(&lock);
  return std::chrono::steady_clock::now() - start;
}

TEST(DriverLock, IsWaitedForAndThenTakenFromASlowHolder) {
  DriverLock lock;
  std::optional<DriverLock::Held> slow(std::in_place, &lock);
  const DriverLock::Held taken(&lock);
  slow.reset();  // which must not free it
  EXPECT_GE(time_to_take(lock), std::chrono::microseconds(50));
}

}  // namespace
}  // namespace xs::test

#include "runtime/quirks/driver_lock.hpp"

#include <gtest/gtest.h>

#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

namespace xs::test {
namespace {

TEST(DriverLock, IsTakenFromAHolderThatIsStuck) {
  DriverLock lock;
  std::promise<void> is_held, may_go_on;
  const std::jthread stuck([&] {
    DriverLock::run(&lock, [&] {
      is_held.set_value();
      may_go_on.get_future().wait();
    });
  });
  is_held.get_future().wait();
  int calls = 0;
  DriverLock::run(&lock, [&] { ++calls; });
  may_go_on.set_value();
  DriverLock::run(&lock, [&] { ++calls; });
  EXPECT_EQ(calls, 2);
}

// There are more threads than slots for them to wait in.
TEST(DriverLock, RunsEachCallOnceBeforeItReturnsAndThrowsToItsCaller) {
  DriverLock lock;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 80; ++thread) {
    threads.emplace_back([&] {
      for (int call = 0, made = 0; call < 50; ++call) {
        bool has_thrown = false;
        try {
          DriverLock::run(&lock, [&] {
            if (++made % 10 == 0) std::this_thread::yield();
            if (made % 7 == 0) throw std::runtime_error("refused");
          });
        } catch (const std::runtime_error&) {
          has_thrown = true;
        }
        ASSERT_EQ(made, call + 1);
        ASSERT_EQ(has_thrown, made % 7 == 0);
      }
    });
  }
}

}  // namespace
}  // namespace xs::test

#include <sys/prctl.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <random>
#include <thread>

#include "libxstream_blas.hpp"
#include "robustness/faulty_driver.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;

struct Footprint {
  long addresses = 0, resident = 0;  // MiB
  long references = 0;
};

Footprint footprint() {
  EXPECT_EQ(libxstream_finalize(), 0);
  Footprint now{.references = driver().live_references()};
  std::ifstream("/proc/self/statm") >> now.addresses >> now.resident;
  for (long* pages : {&now.addresses, &now.resident}) *pages = *pages * ::sysconf(_SC_PAGESIZE) >> 20;
  return now;
}

// Twenty calls that make, use and destroy each kind of object. `shared` is a stream that all threads use.
constexpr long kCallsInARound = 20;
void one_round(std::mt19937& random, const libxstream::Stream& shared) {
  libxstream::check(libxstream_set_thread_device(static_cast<int>(random() % 2)));
  const std::size_t size = 1 + random() % 3000;
  const double value = static_cast<double>(random());
  const libxstream::Stream first, second;
  const libxstream::Event event;
  const Pinned<double> pinned(size, value);
  const DeviceArray<double> x(size), y(size);
  x.upload(pinned.span(), first);
  y.zero(first);
  event.record(first);
  event.hold_back(second);
  event.hold_back(shared);
  libxstream::blas::axpy(static_cast<std::int64_t>(size), 2, x.data(), 1, y.data(), 1, second);
  ASSERT_EQ(contents(y, second), std::vector(size, 2 * value));
}

void churn(std::chrono::seconds least_time, long least_calls) {
  const auto end = std::chrono::steady_clock::now() + least_time;
  const libxstream::Stream shared;
  std::atomic<long> calls = 0;
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < 16; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      while ((calls += kCallsInARound) < least_calls || std::chrono::steady_clock::now() < end)
        one_round(random, shared);
    });
  }
}

TEST(SixteenThreads, ChurnOnTwoDevicesAndLeaveMemoryAndHandlesFlat) {
  const auto is_pocl = [](const PlatformInfo& platform) { return platform.name.starts_with("Portable"); };
  if (std::ranges::none_of(runtime().inventory().platforms, is_pocl)) GTEST_SKIP() << "PoCL supplies the two devices";
  if (!is_child()) return void(rerun({"POCL_DEVICES=pthread pthread", "LIBXSTREAM_DEVTYPE=cpu", "MALLOC_ARENA_MAX=2"}));
  // Else Linux may fill PoCL's barely touched buffers with huge pages, which looks like a leak of 16 MiB.
  ::prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
  ASSERT_EQ(runtime().device_count(), 2);
  churn(std::chrono::seconds(0), is_full_run() ? 1000000 : 20000);
  const Footprint before = footprint();
  churn(std::chrono::seconds(is_full_run() ? 60 : 0), is_full_run() ? 1000000 : 40000);
  const Footprint after = footprint();
  // A kernel keeps an instance for each thread that has launched it at the same time.
  EXPECT_THAT(after.references - before.references, testing::AllOf(testing::Ge(0), testing::Lt(2 * 16)));
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // they keep what is freed
  EXPECT_LT(after.resident - before.resident, 8);
  EXPECT_LE(after.addresses,
            before.addresses + (is_full_run() ? 256 : 1024));  // up to 1 GiB of freed pointers stays reserved
#endif
  std::printf("resident %ld to %ld MiB, addresses %ld to %ld MiB, references %ld to %ld\n", before.resident,
              after.resident, before.addresses, after.addresses, before.references, after.references);
}

}  // namespace
}  // namespace xs::test

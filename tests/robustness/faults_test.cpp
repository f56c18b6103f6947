#include <gmock/gmock.h>

#include <future>

#include "libxstream.h"
#include "libxstream_dbcsr.h"
#include "robustness/faulty_driver.hpp"
#include "robustness/workloads.hpp"
#include "runtime/background.hpp"
#include "support/device.hpp"
#include "support/format.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

constexpr std::array kFaults = {Fault::refusal, Fault::late_allocation, Fault::lost_command};

// Returns whether the fault came. Whatever it did, the job works afterwards.
bool survives(Workload workload, Fault fault, long n) {
  SCOPED_TRACE(formatted("fault {} at call {}", static_cast<int>(fault), n));
  driver().arm(fault, n);
  const bool has_finished = workload();
  const bool has_struck = driver().disarm();
  EXPECT_TRUE(has_finished || has_struck);
  if (libxstream_stream_reset(nullptr) != 0) ADD_FAILURE() << libxstream_last_error();
  if (!has_finished) EXPECT_TRUE(workload());
  libxstream_finalize();  // so that the next run allocates anew
  return has_struck;
}

long references_after_a_clean_run(Workload workload) {
  EXPECT_EQ(libxstream_stream_reset(nullptr), 0);  // opens the device, as survives() does
  EXPECT_TRUE(workload());
  EXPECT_EQ(libxstream_finalize(), 0) << libxstream_last_error();
  return driver().live_references();
}

class Faults : public testing::TestWithParam<std::string> {
 protected:
  Workload workload_ = workloads().at(GetParam());
};

TEST_P(Faults, AtEveryCallReachTheCallerAndLeakNothing) {
  references_after_a_clean_run(workload_);
  const long before = references_after_a_clean_run(workload_);
  for (const Fault fault : kFaults) {
    if (HasFailure()) return;
    long n = 1;
    while (survives(workload_, fault, n) && !HasFailure()) ++n;
    EXPECT_GT(n, 1) << "the fault never came";
    EXPECT_EQ(references_after_a_clean_run(workload_), before) << "fault " << static_cast<int>(fault);
  }
}

// Contexts are made and kernels built once in a process, so each of these faults takes a process.
TEST_P(Faults, AtEveryCallOfAFreshProcessReachTheCaller) {
  if (const char* plan = std::getenv("XS_TEST_FAULT")) {
    if (survives(workload_, static_cast<Fault>(plan[0] - '0'), std::atol(plan + 1))) std::puts("the fault came");
    return;
  }
  ASSERT_TRUE(workload_());
  const auto sweep = [&](Fault fault, long stride, const std::string& setting) {
    const long first = stride / 2 + 1;
    long n = first;
    const auto comes = [&] {
      return rerun({formatted("XS_TEST_FAULT={}{}", static_cast<int>(fault), n), setting}).out.find("the fault came") !=
             std::string::npos;
    };
    while (comes() && !HasFailure()) n += stride;
    EXPECT_TRUE(n > first || HasFailure()) << "the fault never came";
  };
  // The profile adds calls of its own, some of them after the results are written.
  sweep(Fault::refusal, is_full_run() ? 1 : 13, "LIBXSTREAM_PROFILE=1");
  if (is_full_run() || GetParam() == "ozaki") sweep(Fault::late_allocation, 1, "XS_TEST_CHILD=1");
  // Without the disk's verdicts, the first-use checks run too.
  if (is_full_run() || GetParam() == "dbcsr") sweep(Fault::lost_command, is_full_run() ? 1 : 9, "LIBXSTREAM_CACHE=0");
}

INSTANTIATE_TEST_SUITE_P(Interface, Faults, testing::ValuesIn([] {
                           std::vector<std::string> names;
                           for (const auto& [name, workload] : workloads()) names.push_back(name);
                           return names;
                         }()),
                         [](const auto& info) { return info.param; });

TEST(Handles, MemoryFreedUnderQueuedWorkLeavesNone) {
  const libxstream::Stream stream;
  const auto references_after_a_free = [&](bool is_busy) {
    {
      const libxstream::DeviceArray<double> array(100);
      array.zero(stream);
      if (!is_busy) stream.sync();
    }
    EXPECT_EQ(libxstream_finalize(), 0);
    return driver().live_references();
  };
  const long when_idle = references_after_a_free(false);
  EXPECT_EQ(references_after_a_free(true), when_idle);
}

TEST(Handles, FinalizeLeavesNoneOnASharedStream) {
  const libxstream::Stream owner;
  const auto stream = api::stream_of(owner.get());
  stream->share_queue();
  { const Scratch left_for_finalize(*stream, 100); }
  EXPECT_EQ(libxstream_finalize(), 0);
  const long after_finalize = driver().live_references();
  owner.sync();
  EXPECT_EQ(driver().live_references(), after_finalize);
}

TEST(BrokenCompiler, DeclinesAStackWithCUntouchedAndLeavesOtherShapesWorking) {
  if (!is_child()) return void(rerun({"LIBXSTREAM_BACKGROUND_COMPILE=0"}));
  const libxstream::Stream stream;
  const libxstream::DeviceArray<double> a(std::vector(6, 0.5), stream), c(std::vector(6, 1.0), stream);
  const libxstream::DeviceArray<int> stack(std::vector{1, 1, 1}, stream);
  const auto process = [&](int m) {
    return libsmm_acc_process(nullptr, stack.data(), 1, dbcsr_type_real_8, a.data(), a.data(), c.data(), m, 2, 2, 80, 1,
                              stream.get(), stream.get());
  };
  driver().arm(Fault::broken_compiler, 1);
  EXPECT_REFUSED(process(3), LIBXSTREAM_ERROR_BUILD, "does not compile");
  EXPECT_TRUE(driver().disarm());
  EXPECT_THAT(contents(c, stream), testing::Each(1.0));
  EXPECT_EQ(process(2), 0);
  EXPECT_THAT(contents(c, stream), testing::ElementsAre(1.5, 1.5, 1.5, 1.5, 1, 1));
}

TEST(BrokenCompiler, LeavesABusyShapeOnTheGeneralKernel) {
  if (!is_child()) {
    EXPECT_THAT(rerun({"LIBXSTREAM_CACHE=0"}).err, testing::ContainsRegex("does not compile.*general kernel stays"));
    return;
  }
  constexpr int kSize = 2500000;  // enough work for a GPU too
  const libxstream::Stream stream;
  const libxstream::DeviceArray<double> a(std::vector{0.5}, stream), c(std::vector{0.0}, stream);
  const libxstream::DeviceArray<int> stack(std::vector(3 * kSize, 1), stream);
  const auto process = [&](int size) {
    return libsmm_acc_process(nullptr, stack.data(), size, dbcsr_type_real_8, a.data(), a.data(), c.data(), 1, 1, 1, 80,
                              1, stream.get(), stream.get());
  };
  EXPECT_EQ(process(4), 0);
  driver().arm(Fault::broken_compiler, 1);
  EXPECT_EQ(process(kSize), 0);
  std::promise<void> compiler_is_done;
  run_in_background(Priority::idle, [&] { compiler_is_done.set_value(); });
  compiler_is_done.get_future().wait();
  EXPECT_EQ(process(kSize), 0);
  EXPECT_EQ(libxstream_finalize(), 0);
  EXPECT_TRUE(driver().disarm());
  EXPECT_THAT(contents(c, stream), testing::ElementsAre(1 + kSize / 2));
}

}  // namespace
}  // namespace xs::test

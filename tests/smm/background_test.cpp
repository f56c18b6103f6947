// A shape's kernel is compiled in the background, and only if the shape has work enough.
#include "runtime/background.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "support/process.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Background : public testing::Test {
 protected:
  // In a process of its own, with empty caches. Returns what that has printed about its kernels.
  static std::string in_cold_process() {
    const TemporaryFolder cache;
    return rerun({"LIBXSTREAM_CACHE=0", "LIBXSTREAM_VERBOSE=2", "POCL_CACHE_DIR=" + cache.path().string(),
                  "CUDA_CACHE_DISABLE=1"})
        .err;
  }

  static void expect_right_stack(smm::Shape shape, int size) {
    Blocks blocks(ElementType::real8, 80, 7);
    blocks.add_products(shape, size, 50);
    const DeviceBlocks on(blocks);
    const libxstream::DeviceArray<int> stack(blocks.offsets(0), on.stream);
    ASSERT_EQ(libxstream_smm_multiply(LIBXSTREAM_REAL8, shape.m, shape.n, shape.k, LIBXSTREAM_B_TRANSPOSED,
                                      stack.data(), size, on.a.data(), on.b.data(), on.c.data(), on.stream.get()),
              0);
    EXPECT_TRUE(blocks.matches(on.result()));
  }

  static void run_long_stack() {
    expect_right_stack(kBusy.shape, device().info().kind == DeviceKind::cpu ? 250000 : 2500000);
  }

  static bool is_built() { return device().state<Selector<smm::Stacks>>().get_if_built(kBusy, 0) != nullptr; }

  static void wait_for_queued_jobs() {
    const auto reached = std::make_shared<std::promise<void>>();
    run_in_background(Priority::idle, [reached] { reached->set_value(); });
    reached->get_future().wait();
  }

  // Returns when the long stack's kernel is being compiled.
  static void start_compiling() {
    run_long_stack();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  static constexpr smm::Problem kBusy{ElementType::real8, smm::StackKind::uniform, {2, 3, 2}};
};

TEST_F(Background, StacksRunWhileTheirKernelWaitsAndALightShapeGetsNone) {
  if (!is_child()) {
    EXPECT_THAT(in_cold_process(), testing::AllOf(HasSubstr("compiled smm d 2x3x2"), Not(HasSubstr("smm d 9x4x7"))));
    return;
  }
  std::promise<void> compiler_is_free;
  run_in_background(Priority::idle, [is_free = compiler_is_free.get_future().share()] { is_free.wait(); });
  expect_right_stack({9, 4, 7}, 1000);
  run_long_stack();
  run_long_stack();
  EXPECT_FALSE(is_built());
  compiler_is_free.set_value();
  wait_for_queued_jobs();
  EXPECT_TRUE(is_built());
  run_long_stack();
}

TEST_F(Background, AKernelThatFinalizeDropsIsAskedForAgain) {
  if (!is_child()) return void(in_cold_process());
  expect_right_stack({1, 1, 1}, 1);
  std::promise<void> compiler_is_free, has_started;
  run_in_background(Priority::idle, [&, is_free = compiler_is_free.get_future().share()] {
    has_started.set_value();
    is_free.wait();
  });
  has_started.get_future().wait();
  run_long_stack();
  // Dropping the job behind the stack's kernel is what lets the running one end.
  std::shared_ptr<void> on_drop(nullptr, [&](void* /*none*/) { compiler_is_free.set_value(); });
  run_in_background(Priority::idle, [on_drop = std::move(on_drop)] {});
  ASSERT_EQ(libxstream_finalize(), 0);
  EXPECT_FALSE(is_built());
  run_long_stack();
  wait_for_queued_jobs();
  EXPECT_TRUE(is_built());
}

TEST_F(Background, TheProgramMayEndDuringACompilation) {
  if (!is_child()) return void(in_cold_process());
  start_compiling();
  EXPECT_EQ(libxstream_device_synchronize(), 0);
}

TEST_F(Background, AChildThatIsForkedDuringACompilationIsRefusedAndExits) {
  if (!is_child()) return void(in_cold_process());
  const libxstream::Stream stream;
  const libxstream::DeviceArray<double> array(std::vector(6, 0.0), stream);
  start_compiling();
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(60);
    const int status = libxstream_smm_multiply(LIBXSTREAM_REAL8, 2, 3, 2, LIBXSTREAM_B_TRANSPOSED,
                                               reinterpret_cast<const int*>(array.data()), 1, array.data(),
                                               array.data(), array.data(), stream.get());
    std::_Exit(status == LIBXSTREAM_ERROR_UNSUPPORTED && libxstream_finalize() == 0 ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  wait_for_queued_jobs();
  EXPECT_TRUE(is_built());
}

TEST_F(Background, ASettingMakesTheFirstStackWait) {
  if (!is_child()) {
    EXPECT_THAT(rerun({"LIBXSTREAM_BACKGROUND_COMPILE=0", "LIBXSTREAM_VERBOSE=2"}).err,
                testing::AllOf(HasSubstr("smm d 2x3x2 runs as"), Not(HasSubstr("mixed"))));
    return;
  }
  expect_right_stack(kBusy.shape, 3);
}

}  // namespace
}  // namespace xs::test

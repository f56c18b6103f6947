#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cstring>

#include "libaccel.h"
#include "libaccel_cuda.h"
#include "robustness/faulty_driver.hpp"
#include "robustness/workloads.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

TEST(Teardown, InitAndFinalizeAHundredTimes) {
  long references = 0;
  for (int round = 0; round < 100; ++round) {
    ASSERT_EQ(libxstream_init(), 0);
    ASSERT_TRUE(workloads().at("dbcsr")());
    ASSERT_EQ(libxstream_finalize(), 0);
    if (round == 0) references = driver().live_references();
  }
  EXPECT_EQ(driver().live_references(), references);
}

TEST(Teardown, AForkedChildIsRefusedAndExits) {
  ASSERT_EQ(load_cuda(), 0);
  int error = 0;
  cuda_context_t context = cuda_init(&error);
  const libxstream::Stream stream;
  const libxstream::DeviceArray<double> array(std::vector{1.0}, stream);
  const pid_t child = ::fork();
  if (child == 0) {
    double value = 2;
    cuda_dgemm(context, 'N', 'N', 1, 1, 1, 1, &value, 1, &value, 1, 0, &value, 1, &error);
    const bool is_refused =
        error == 1 && value == 2 && cuda_init(&error) == nullptr &&
        libxstream_memcpy_d2h(array.data(), &value, 8, stream.get()) == LIBXSTREAM_ERROR_UNSUPPORTED &&
        std::strstr(libxstream_last_error(), "forked") != nullptr && libxstream_finalize() == 0;
    std::_Exit(is_refused && workloads().at("preloaded")() && !HasFailure() ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(contents(array, stream), testing::ElementsAre(1.0));
  cuda_finalize(context, &error);
}

TEST(Teardown, AProgramThatTrapsFloatingPointExceptionsGetsAnErrorForNaN) {
  if (!is_child()) return void(rerun({}));
  std::array<double, 4> matrix = {1, std::nan(""), 0, 1}, eigenvalues{};
  ASSERT_EQ(load_cuda(), 0);
  ::feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  int error = 0;
  cuda_context_t context = cuda_init(&error);
  cuda_dsyevd(context, 2, matrix.data(), 2, eigenvalues.data(), &error);
  EXPECT_NE(::fedisableexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(error, 1);
  cuda_finalize(context, &error);
}

class Exit : public testing::TestWithParam<const char*> {};

// With empty caches, the driver is still compiling the queued kernel when the program ends.
TEST_P(Exit, IsClean) {
  const TemporaryFolder cache;
  const Outcome outcome =
      run({program_folder() / "teardown_client", program_folder().parent_path() / "lib/libxstream.so.0", GetParam()},
          {"LIBXSTREAM_CACHE=0", "POCL_CACHE_DIR=" + cache.path().string()});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

INSTANTIATE_TEST_SUITE_P(After, Exit, testing::Values("idle", "queued", "dlclose"),
                         [](const auto& info) { return std::string(info.param); });

}  // namespace
}  // namespace xs::test

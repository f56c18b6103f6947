// The portable kernels in a simulator that reports races and stray accesses. It is slow, so the cases are tiny.
#include <cstdio>
#include <cstdlib>

#include "runtime/memory.hpp"
#include "smm/transpose.hpp"
#include "support/process.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

void run_tiny_cases() {
  ASSERT_EQ(device().info().name, "Oclgrind Simulator");
  Blocks blocks(ElementType::real8, 80, 1);
  blocks.add_products({13, 9, 5}, 12, 2);
  EXPECT_TRUE(blocks.matches(run_uniform(smm::portable_variant(), blocks)));
  blocks.add_products({17, 3, 2}, 3, 1);
  EXPECT_TRUE(blocks.matches(run_mixed(smm::portable_variant(), blocks)));

  smm::Transposer transposer(device(), "portable");
  const libxstream::Stream stream;
  for (const auto& [m, n] : {std::pair{5, 13}, {79, 80}}) {
    const libxstream::DeviceArray<double> data(std::vector(2 * m * n, 1.0), stream);
    const libxstream::DeviceArray<int> offsets(std::vector{m * n, 0}, stream);
    transposer.transpose(*api::stream_of(stream.get()), ElementType::real8, m, n, memory().view(offsets.data(), 0, ""),
                         2, memory().view(data.data(), 0, ""));
    EXPECT_THAT(contents(data, stream), testing::Each(1.0));
  }
}

TEST(Oclgrind, FindsNoRaceOrStrayAccessInThePortableKernels) {
  if (is_child()) {
    run_tiny_cases();
    // Oclgrind does not survive the OpenCL calls of an exit handler.
    std::fflush(nullptr);
    std::_Exit(HasFailure() ? 1 : 0);
  }
  if (!is_full_run() || run({"oclgrind", "--version"}).status != 0) GTEST_SKIP() << "needs --full and Oclgrind";
  const Outcome outcome = run(
      {"oclgrind", "--data-races", "--uniform-writes", program_folder() / "unit_tests", "--gtest_filter=Oclgrind.*"},
      {"XS_TEST_CHILD=1", "LIBXSTREAM_CACHE=0"});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace xs::test

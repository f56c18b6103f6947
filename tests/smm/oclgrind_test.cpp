// The portable kernels in a simulator that reports races and stray accesses. It is slow, so the cases are tiny.

#include <numeric>

#include "libxstream_dbcsr.h"
#include "runtime/memory/memory.hpp"
#include "smm/transpose.hpp"
#include "smm/variants.hpp"
#include "support/process.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

void run_tiny_cases() {
  Blocks blocks(ElementType::real8, 80, 1);
  blocks.add_products({13, 9, 5}, 12, 2);
  EXPECT_TRUE(blocks.matches(run_uniform(smm::kPortableVariant, blocks)));
  blocks.add_products({17, 3, 2}, 3, 1);
  EXPECT_TRUE(blocks.matches(run_mixed(smm::kPortableVariant, blocks)));

  const libxstream::Stream norms_stream;
  const libxstream::DeviceArray<double> values(std::vector(70, 2.0), norms_stream);
  const libxstream::DeviceArray<int> starts(std::vector{0, 3}, norms_stream), lengths(std::vector{3, 67}, norms_stream);
  const libxstream::DeviceArray<float> norms(2);
  EXPECT_EQ(c_calculate_norms(values.data(), 2, starts.data(), lengths.data(), norms.data(), norms_stream.get()), 0);
  EXPECT_THAT(contents(norms, norms_stream), testing::ElementsAre(12, 268));

  Selector<smm::Transposes> transposer(device(), {std::string("portable")});
  const libxstream::Stream stream;
  for (const auto& [m, n] : {std::pair{5, 13}, {79, 80}}) {
    std::vector<double> values(2 * m * n), expected(values.size());
    std::iota(values.begin(), values.end(), 1);
    for (int at = 0; at < 2 * m * n; ++at) expected[at - at % (m * n) + at % m * n + at / m % n] = values[at];
    const libxstream::DeviceArray<double> data(values, stream);
    const libxstream::DeviceArray<int> offsets(std::vector{m * n, 0}, stream);
    smm::transpose(*api::stream_of(stream.get()), transposer, ElementType::real8, m, n,
                   memory().view(offsets.data(), 0, ""), 2, memory().view(data.data(), 0, ""));
    EXPECT_EQ(contents(data, stream), expected);
  }
}

TEST(Oclgrind, FindsNoRaceOrStrayAccessInThePortableKernels) {
  if (!is_child()) return expect_clean_in_oclgrind();
  run_tiny_cases();
  leave_oclgrind();
}

}  // namespace
}  // namespace xs::test

#include "smm/transpose.hpp"

#include "runtime/memory/memory.hpp"
#include "support/process.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

void expect_transposed(Selector<smm::Transposes>& transposer, ElementType type, int m, int n, int count) {
  std::mt19937 random(m * 100 + n);
  BlockArray array(type, NAN, random);
  std::vector<int> offsets(count + 1);
  for (int& offset : offsets) offset = array.add_block(m * n);
  std::shuffle(offsets.begin(), offsets.end(), random);
  const libxstream::Stream stream;
  const libxstream::DeviceArray<std::byte> data(array.bytes(), stream);
  const libxstream::DeviceArray<int> list(offsets, stream);

  smm::transpose(*api::stream_of(stream.get()), transposer, type, m, n, memory().view(list.data(), 0, "list"), count,
                 memory().view(data.data(), 0, "data"));

  BlockArray expected = array;
  for (const int offset : std::span(offsets).first(count)) {
    for (int at = 0; at < m * n; ++at) expected.values[offset + at / m + at % m * n] = array.values[offset + at];
  }
  EXPECT_TRUE(contents(data, stream) == expected.bytes()) << name_of(type) << ' ' << m << 'x' << n;
}

class Transpose : public testing::TestWithParam<std::string> {};

TEST_P(Transpose, MovesEveryBitOfTheListedBlocksAndNothingElse) {
  Selector<smm::Transposes> transposer(device(), {std::string(GetParam())});
  for (const ElementType type : kElementTypes) {
    for (const auto& [m, n] : {std::pair{1, 7}, {2, 2}, {5, 13}, {23, 23}, {32, 32}, {31, 33}, {80, 79}, {80, 80}}) {
      expect_transposed(transposer, type, m, n, m * n < 100 ? 700 : 9);
    }
  }
}

TEST_P(Transpose, EveryShapeUpTo80) {
  Selector<smm::Transposes> transposer(device(), {std::string(GetParam())});
  const int step = is_full_run() ? 1 : 11;
  for (int m = 2; m <= 80; m += step) {
    for (int n = 2; n <= 80; n += step) expect_transposed(transposer, ElementType::real8, m, n, 2 + 1100 / (m * n));
  }
}

INSTANTIATE_TEST_SUITE_P(Smm, Transpose, testing::ValuesIn(runnable_variants()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace xs::test

// Packing a mixed stack, where the quick check must agree with the full one.
#include "smm/packed_stack.hpp"

#include <gmock/gmock.h>

#include <random>

#include "runtime/error.hpp"

namespace xs::test {
namespace {

class PackedStack : public testing::Test {
 protected:
  using Entry = std::array<int, 7>;  // as DBCSR has it
  static constexpr int kSize = 200, kLength = 20000000;

  void draw(int largest) {
    const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random_); };
    for (Entry& entry : entries_) {
      const int m = up_to(largest), n = up_to(largest), k = up_to(largest);
      entry = {m, n, k, up_to(kLength - m * k), up_to(kLength - k * n), up_to(kLength - m * n), -1};
    }
    std::fill_n(entries_[0].begin(), 6, largest);
  }

  void SetUp() override {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return;
#endif
    GTEST_SKIP() << "stacks are packed only with AVX2";
  }

  std::optional<smm::Shape> copy() {
    copy_.assign(6 * kSize, -77);
    return smm::pack_checked({entries_[0].data(), kSize, 7, 1}, {kLength, kLength, kLength}, copy_.data());
  }

  void copy_unpacked() {
    std::vector<int> unpacked(6 * kSize);
    smm::copy_checked({entries_[0].data(), kSize, 7, 1}, {kLength, kLength, kLength}, unpacked.data());
  }

  // Packing comes first, so the plain copy seldom meets a bad entry elsewhere.
  void expect_both_refuse(const std::string& cause) {
    const auto is_refused = testing::ThrowsMessage<Error>(testing::ContainsRegex("entry 100 .*" + cause));
    EXPECT_THAT([&] { copy(); }, is_refused);
    EXPECT_THAT([&] { copy_unpacked(); }, is_refused);
  }

  std::mt19937 random_;
  std::array<Entry, kSize> entries_{};
  std::vector<int> copy_;
};

TEST_F(PackedStack, PacksExtentsUpTo255) {
  draw(255);
  EXPECT_EQ(describe(copy().value_or(smm::Shape{})), "255x255x255");
  std::vector<int> expected;
  for (const auto [m, n, k, a, b, c, unused] : entries_)
    expected.insert(expected.end(), {m + 256 * n + 65536 * k, a, b, c});
  expected.resize(copy_.size(), -77);
  EXPECT_EQ(copy_, expected);
}

TEST_F(PackedStack, PacksNothingIfOneExtentIsLarger) {
  for (const std::size_t field : {0, 1, 2}) {
    draw(255);
    entries_[100] = {1, 1, 1, 1, 1, 1, -1};
    entries_[100][field] = 256;
    EXPECT_FALSE(copy());
  }
}

TEST_F(PackedStack, GivesUpWhereManyEntriesNeedTheFullCheck) {
  draw(5);
  for (std::size_t index = 1; index < kSize; ++index) entries_[index] = {1, 1, 1, kLength, 1, 1, -1};
  EXPECT_FALSE(copy());
}

TEST_F(PackedStack, TakesBlocksAtBothEndsAndRefusesOneElementMore) {
  for (const Entry& last : {Entry{5, 7, 9, kLength - 44, kLength - 62, kLength - 34, -1},
                            Entry{3, 2, 4, kLength - 11, kLength - 7, kLength - 5, -1}}) {
    for (const std::size_t field : {3, 4, 5}) {
      for (const auto& [offset, is_inside] : {std::pair{1, true},
                                              {0, false},
                                              {last[field], true},
                                              {last[field] + 1, false},
                                              {INT_MAX, false},
                                              {INT_MIN, false}}) {
        SCOPED_TRACE(testing::Message() << "field " << field << " is " << offset);
        draw(5);
        entries_[1] = {5, 7, 9, 1, 1, 1, -1};
        entries_[100] = {last[0], last[1], last[2], 1, 1, 1, -1};
        entries_[100][field] = offset;
        if (is_inside) {
          EXPECT_TRUE(copy());
          EXPECT_EQ(copy_[400 + field - 2], offset);
          EXPECT_NO_THROW(copy_unpacked());
        } else {
          expect_both_refuse("out of bounds");
        }
      }
    }
  }
}

TEST_F(PackedStack, RefusesANegativeExtentAmongOthers) {
  for (const std::size_t field : {0, 1, 2}) {
    draw(5);
    entries_[100][field] = -1;
    expect_both_refuse("negative extent");
  }
}

}  // namespace
}  // namespace xs::test

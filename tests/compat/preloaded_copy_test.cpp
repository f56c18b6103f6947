// NumPy's transpositions through the preloaded library, a row at a time.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <future>
#include <set>

#include "support/cores.hpp"
#include "support/process.hpp"
#include "support/random_values.hpp"

namespace xs::test {
namespace {

using Copy = void(const std::int64_t* n, const void* x, const std::int64_t* x_step, void* y,
                  const std::int64_t* y_step);

constexpr std::int64_t kRows = 100, kColumns = 1027, kStride = 1031, kOne = 1;

// The process has no other routines of these names, so a copy that is passed on aborts.
void* preloaded(const std::string& routine) {
  void* library = ::dlopen((program_folder().parent_path() / "lib/libxstream_blas.so.0").c_str(), RTLD_NOW);
  return ::dlsym(library, ("scipy_" + routine + "_64_").c_str());
}

void ask_for_workspace() {
  using Solver = void(const char*, const char*, const std::int64_t*, double*, const std::int64_t*, double*, double*,
                      const std::int64_t*, std::int64_t*, std::size_t, std::size_t);
  constexpr std::int64_t kQuery = -1;
  double length = 0;
  std::int64_t info = -77;
  reinterpret_cast<Solver*>(preloaded("dsyev"))("V", "L", &kColumns, nullptr, &kColumns, nullptr, &length, &kQuery,
                                                &info, 1, 1);
  EXPECT_EQ(info, 0);
}

void expect_transposes_both_ways(const std::string& letter, std::int64_t words) {
  auto* copy = reinterpret_cast<Copy*>(preloaded(letter + "copy"));
  constexpr float kPoison = -777;
  const std::vector<float> matrix = random_values<float>(kStride * kColumns * words, -1, 1);
  std::vector transposed((kColumns + 1) * kRows * words, kPoison), restored(matrix.size(), kPoison);
  std::vector expected_transposed = transposed, expected_restored = restored;
  for (std::int64_t row = 0; row < kRows; ++row) {
    for (std::int64_t at = 0; at < kColumns * words; ++at) {
      const std::int64_t in_matrix = (row + at / words * kStride) * words + at % words;
      expected_transposed[row * (kColumns + 1) * words + at] = expected_restored[in_matrix] = matrix[in_matrix];
    }
  }

  ask_for_workspace();
  for (std::int64_t row = 0; row < kRows; ++row)
    copy(&kColumns, matrix.data() + row * words, &kStride, transposed.data() + row * (kColumns + 1) * words, &kOne);
  for (std::int64_t row = 0; row < kRows; ++row)
    copy(&kColumns, transposed.data() + row * (kColumns + 1) * words, &kOne, restored.data() + row * words, &kStride);

  EXPECT_TRUE(transposed == expected_transposed) << letter;
  EXPECT_TRUE(restored == expected_restored) << letter;
}

TEST(PreloadedCopy, TransposesInEachType) {
  for (const auto& [letter, words] : {std::pair{"s", 1}, {"d", 2}, {"c", 2}, {"z", 4}})
    expect_transposes_both_ways(letter, words);
}

TEST(PreloadedCopy, ServesSeveralThreadsAtOnce) {
  std::vector<std::future<void>> threads(3);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [] {
      for (int round = 0; round < 5; ++round) expect_transposes_both_ways("d", 2);
    });
  }
  for (auto& thread : threads) thread.get();
}

std::set<std::filesystem::path> running_threads() {
  return {std::filesystem::directory_iterator("/proc/self/task"), {}};
}

TEST(PreloadedCopy, StartsHelpersForARunOfRows) {
  if (usable_cores() < 2) GTEST_SKIP() << "there is no core for a helper";
  auto* copy = reinterpret_cast<Copy*>(preloaded("dcopy"));
  std::vector<double> matrix(kStride * kColumns), row(kColumns);
  bool has_new_thread = false;
  // On a busy machine the helpers may have ended again before we look.
  for (int round = 0; round < 1000 && !has_new_thread; ++round) {
    ask_for_workspace();
    const auto before = running_threads();
    for (std::int64_t at = 0; at < kRows; ++at) copy(&kColumns, &matrix[at], &kStride, row.data(), &kOne);
    has_new_thread = !std::ranges::includes(before, running_threads());
  }
  EXPECT_TRUE(has_new_thread);
}

}  // namespace
}  // namespace xs::test

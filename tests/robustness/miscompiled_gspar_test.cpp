// GSParLib's patterns under a compiler that gets our part of a user's program wrong.
#include "GSPar.hpp"
#include "robustness/miscompiled.hpp"

namespace xs::test {
namespace {

using GSPar::Driver::OpenCL::Instance;

// In both variants.
const std::string kStart = "from_stride + first + begin", kLateStart = kStart + " + 1";

void add_up(int& sum) {
  const std::vector<int> values = {1, 2, 4, 8};
  GSPar::Pattern::Reduce reduce("values", "+", "sum");
  reduce.setParameter("values", values).setParameter("sum", sizeof sum, &sum, GSPAR_PARAM_OUT);
  reduce.run<Instance>({3, 0});
}

void run_map(const char* body, std::vector<int>& values) {
  GSPar::Pattern::Map map(body);
  map.setParameter("values", values, GSPAR_PARAM_INOUT).run<Instance>({values.size(), 0});
}

template <class Call>
void expect_refusal(const Call& call, const std::string& label) {
  EXPECT_THAT(call, testing::ThrowsMessage<GSPar::GSParException>(
                        testing::ContainsRegex(label + ".* failed its first-use check")));
}

void expect_refused_map(const char* body, const std::string& label, const std::string& from, const std::string& to) {
  with_miscompiled(from, to, 100, [&] {
    std::vector<int> values(4, 7);
    expect_refusal([&] { run_map(body, values); }, label);
    EXPECT_THAT(values, testing::Each(7));
  });
}

TEST(MiscompiledGspar, ReduceIsReplaced) {
  // In every program of that variant, and so in the user's too if it were used.
  const auto job = [] {
    int sum = 0;
    add_up(sum);
    EXPECT_EQ(sum, 7);
  };
  const auto printed =
      with_miscompiled("reach > 0; reach /= 2", "reach > 1; reach /= 2", 100, job, {"LIBXSTREAM_VARIANT=portable"});
  if (printed) EXPECT_THAT(*printed, testing::ContainsRegex("reduce .* failed its first-use check.* takes over"));
}

TEST(MiscompiledGspar, ReduceWithNoVariantLeftIsRefused) {
  with_miscompiled(kStart, kLateStart, 100, [] {
    int sum = -1;
    expect_refusal([&] { add_up(sum); }, "reduce");
    EXPECT_EQ(sum, -1);
  });
}

TEST(MiscompiledGspar, WideMapIsReplacedByThePlainOne) {
  const auto job = [] {
    std::vector<int> values(1 << 20, 1);  // enough for the wide kernel
    run_map("values[x] += 1;", values);
    EXPECT_EQ(std::ranges::count(values, 2), std::ssize(values));
  };
  const auto printed =
      with_miscompiled("xs_start + xs_k * XS_LANES", "xs_start + xs_k", 100, job, {"LIBXSTREAM_VARIANT=portable"});
  if (printed) EXPECT_THAT(*printed, testing::ContainsRegex("map .* failed its first-use check.* takes over"));
}

TEST(MiscompiledGspar, MapWithNoVariantLeftIsRefused) {
  expect_refused_map("values[x] = 0;", "map", "xs_index_0 >= xs_end_0", "xs_index_0 > xs_end_0");
}

TEST(MiscompiledGspar, AtomicAdditionIsRefused) {
  expect_refused_map("atomicAdd(values, 1);", "atomics", "as_##real(expected) + value", "value");
}

TEST(MiscompiledGspar, BlockIndexIsRefused) {
  expect_refused_map("values[x] = gspar_get_block_id(0);", "blocks", "(d == 1) * get_group_id(1)", "0");
}

TEST(MiscompiledGspar, FloatFunctionIsRefused) {
  expect_refused_map("values[x] = sqrtf(x);", "float_functions", "return sqrt(x)", "return x");
}

}  // namespace
}  // namespace xs::test

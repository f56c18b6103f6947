// The emulation under a compiler that gets one of its kernels wrong.
#include "ozaki/ozaki.hpp"
#include "robustness/miscompiled.hpp"
#include "runtime/memory/memory.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
using ozaki::Method;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;

// A is 1 3 / 2 4, B is 5 7 / 6 8, and C starts as ones.
struct SmallGemm {
  ozaki::Report run(const ozaki::Options& options) const {
    const auto matrix = [](const DeviceArray<double>& array) {
      return blas::Matrix::column_major(memory().view(array.data(), 0, ""), ElementType::real8, 2, 2, 2);
    };
    return ozaki::gemm(*api::stream_of(stream.get()), {blas::Routine::gemm, 1, matrix(a), matrix(b), 1, matrix(c)},
                       options);
  }
  void expect_product() const { EXPECT_THAT(contents(c, stream), ElementsAre(24, 35, 32, 47)); }

  libxstream::Stream stream;
  DeviceArray<double> a{Values{1, 2, 3, 4}, stream}, b{Values{5, 6, 7, 8}, stream}, c{Values(4, 1), stream};
};

struct Plant {
  const char *name, *program, *from, *to;
  Method method = Method::crt;
  int count = 0;
};

void PrintTo(const Plant& plant, std::ostream* out) { *out << plant.name; }

const Plant kPlants[] = {
    {"scan", "guard", "for (int lane = 1; lane < 8; ++lane)", "for (int lane = 1; lane < 7; ++lane)"},
    {"judge", "guard", "atomic_max(&worst_here, as_int(found))", "atomic_max(&worst_here, as_int(found / 2))"},
    {"cut_of_15_moduli", "crt up to 15", "(long)rint(term);", "(long)rint(term) & ~1023L;", Method::crt, 14},
    {"cut_of_slices", "slices", "(low[t] >> 56)", "0", Method::slices},
    // Each compiles several programs anew, so only a full run has the others.
    {"summarize", "guard", "section < sections; ++section", "section < 1; ++section"},
    {"listing", "guard", "listed[listed_at + 1 + position] = vector", "listed[listed_at + 1 + position] = 0"},
    {"magnitudes", "guard", "(int)fabs(terms[t]) & 127", "(int)fabs(terms[t]) & 63"},
    {"combine_of_16_moduli", "crt up to 16", "multiple * table->limbs[l])", "multiple)", Method::crt, 16},
    {"cut_of_20_moduli", "crt up to 20", "rint(term - upper * 0x1p56)", "0", Method::crt, 17},
    {"combine_of_30_moduli", "crt up to 30",
     "int l = LIMBS - 2; l >= 0; --l) {\n    number = with_digit(number, 0x1p40, ",
     "int l = LIMBS - 2; l >= 0; --l) {\n    number = with_digit(number, 0x1p40, (l > 1) * ", Method::crt, 30},
    {"cut_of_bf16", "bf16", "to[8 * tile] =", "to[0] =", Method::bf16, 3},
    {"complex_alpha", "slices", "factor.x * value.y + factor.y", "factor.x * value.y - factor.y", Method::slices},
    {"rows_with_nan", "crt", "row.norm1 == 0 || column.norm1 == 0 ? 0 : value", "value"},
};
constexpr std::size_t kInQuickRun = 4;

class MiscompiledEmulation : public testing::TestWithParam<Plant> {};

TEST_P(MiscompiledEmulation, FallsBackToNativeArithmetic) {
  const Plant& plant = GetParam();
  const auto printed = with_miscompiled(plant.from, plant.to, 100, [&] {
    const SmallGemm gemm;
    EXPECT_EQ(gemm.run({plant.method, plant.count}).reason, ozaki::Reason::no_kernel);
    gemm.expect_product();
  });
  if (printed) {
    EXPECT_THAT(*printed, testing::ContainsRegex(
                              formatted("not emulated: ozaki {}[ a-z0-9]* failed its first-use check", plant.program)));
  }
}

INSTANTIATE_TEST_SUITE_P(Kernel, MiscompiledEmulation,
                         testing::ValuesIn(kPlants, is_full_run() ? std::end(kPlants) : kPlants + kInQuickRun),
                         [](const auto& test) { return test.param.name; });

// In the part that all variants share.
const std::string kOwnModulus = "it.modulus = moduli[plane]", kFirstModulus = "it.modulus = moduli[0]";

TEST(MiscompiledIntegerProduct, IsReplacedByTheNextVariant) {
  expect_takeover("ozaki int8 product", kOwnModulus, kFirstModulus, [] {
    const SmallGemm gemm;
    EXPECT_EQ(gemm.run({Method::crt}).method, Method::crt);
    gemm.expect_product();
  });
}

TEST(MiscompiledIntegerProduct, IsRefusedIfNoOtherVariantIsAllowed) {
  with_miscompiled(kOwnModulus, kFirstModulus, 1, [] {
    const SmallGemm gemm;
    const ozaki::Options options{.method = Method::crt, .preference = Preference::only("portable")};
    EXPECT_THAT([&] { gemm.run(options); }, testing::ThrowsMessage<Error>(HasSubstr("failed its first-use check")));
    EXPECT_EQ(gemm.run({Method::crt}).method, Method::crt);
    gemm.expect_product();
  });
}

TEST(MiscompiledGuard, ThatDoesNotLaunchFallsBackToNativeArithmetic) {
  const auto printed = with_miscompiled("long listed_at)", "long listed_at, int extra)", 1, [] {
    const SmallGemm gemm;
    EXPECT_EQ(gemm.run({Method::crt}).reason, ozaki::Reason::no_kernel);
    gemm.expect_product();
  });
  if (printed) EXPECT_THAT(*printed, HasSubstr("ozaki guard does not run"));
}

}  // namespace
}  // namespace xs::test

// The accuracy of the emulation, on ordinary and on hard data.
#include "ozaki/exact_product.hpp"
#include "ozaki/ozaki.hpp"
#include "support/blas_case.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using libxstream::ozaki::Options;

constexpr double kInfinity = INFINITY;

class OzakiMethod : public testing::TestWithParam<libxstream_gemm_method_t> {
 protected:
  // Emulated, and within the bound that it reports, plus `roundings` roundings.
  static void expect_within_bound(RealProduct& product, Options options, int roundings = 1, long stride = 1) {
    options.method = GetParam();
    product.run(options);
    ASSERT_EQ(product.report.method, GetParam()) << product.report.explanation;
    const double bound = product.report.error_bound;
    EXPECT_LE(product.error(stride), bound + roundings * kRoundoff * (1 + bound)) << "count " << product.report.count;
    if (options.tolerance == 0) EXPECT_LE(bound, std::sqrt(product.k) * kRoundoff / 4);
  }
};

INSTANTIATE_TEST_SUITE_P(Ozaki, OzakiMethod, testing::Values(kCrt, kSlices, kBf16),
                         [](const auto& test) { return std::string(name_of(static_cast<ozaki::Method>(test.param))); });

TEST_P(OzakiMethod, EveryCountKeepsItsBoundAndGainsBits) {
  const int bits_per_count = GetParam() == kCrt ? 3 : 7;
  RealProduct product(19, 11, 150, 4);
  double previous_bound = kInfinity;
  for (int count = 1; count <= (GetParam() == kCrt ? 30 : 15); ++count) {
    expect_within_bound(product, {.count = count, .tolerance = kInfinity});
    EXPECT_EQ(product.report.count, count);
    EXPECT_LE(product.report.error_bound, std::ldexp(previous_bound, -bits_per_count));
    previous_bound = product.report.error_bound;
    const std::vector<double> guarded = product.c;
    EXPECT_EQ(product.run({GetParam(), count}), guarded);
    EXPECT_EQ(product.report.error_bound, kInfinity);
  }
  EXPECT_LT(previous_bound, 0x1p-100);
}

// The bound hides an error below a rounding; this does not.
TEST_P(OzakiMethod, CancellationShowsThatTheLargestCountIsExact) {
  const std::vector<double> x = random_reals(200, 3, 30), y = random_reals(200, 4, 10);
  std::vector<double> row = x, column = y;
  for (std::size_t term = 0; term < x.size(); ++term) row.push_back(x[term]), column.push_back(-y[term]);
  row.push_back(0x1.23456p-30), column.push_back(0x1.abcdep-25);
  const double found = RealProduct(row, column).run({GetParam(), GetParam() == kCrt ? 30 : 15})[0];
  EXPECT_NEAR(found, 0x1.23456p-30 * 0x1.abcdep-25, GetParam() == kCrt ? 0 : 0x1p-105);
}

TEST_P(OzakiMethod, OrdinaryDataGetsNoMoreErrorThanNativeAndTheSameBitsEachTime) {
  for (const auto& [m, n, k] : {std::array{1, 1, 1}, {7, 5, 1}, {9, 3, 2}, {33, 17, 129}, {130, 259, 700}}) {
    RealProduct product(m, n, k);
    const long stride = m > 100 ? 61 : 1;
    product.run({kNative});
    const double native_error = product.error(stride);
    expect_within_bound(product, {}, 1, stride);
    EXPECT_LE(product.error(stride), native_error) << m << 'x' << n << 'x' << k;
    const std::vector<double> first = product.c;
    EXPECT_EQ(product.run({GetParam()}), first);
  }
}

TEST_P(OzakiMethod, EveryLayoutTransposeAndScalarIsRight) {
  const libxstream::Stream stream;
  const Options options{GetParam()};
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    for (const Arguments& form : every_form(Routine::gemm, type, 21, 13, 70)) {
      SCOPED_TRACE(describe(form));
      const BlasCase one(form);
      const Arguments& given = one.arguments;
      libxstream_gemm_report_t report{};
      one.check_on_device(*api::stream_of(stream.get()), [&](const std::array<void*, 3>& operands) {
        libxstream::check(libxstream_ozaki_gemm(
            static_cast<libxstream_type_t>(type), static_cast<libxstream_layout_t>(one.flags().layout),
            static_cast<libxstream_transpose_t>(one.flags().trans_a),
            static_cast<libxstream_transpose_t>(one.flags().trans_b), given.m, given.n, given.k,
            one.scalar(given.alpha).data(), operands[0], given.strides[0], operands[1], given.strides[1],
            one.scalar(given.beta).data(), operands[2], given.strides[2], &options, &report, stream.get()));
      });
      EXPECT_EQ(report.reason, given.alpha == 0.0 ? LIBXSTREAM_GEMM_NO_PRODUCT : LIBXSTREAM_GEMM_REQUESTED);
    }
  }
}

TEST_P(OzakiMethod, TheCountFollowsTheDataAndTheTolerance) {
  RealProduct narrow(12, 9, 300), wide(12, 9, 300, 30);
  expect_within_bound(narrow, {});
  expect_within_bound(wide, {});
  const int usual = narrow.report.count;
  EXPECT_EQ(usual, GetParam() == kCrt ? 15 : 8);
  EXPECT_GT(wide.report.count, usual);
  expect_within_bound(narrow, {.tolerance = 1e-8});
  EXPECT_LT(narrow.report.count, usual - 2);
  EXPECT_LE(narrow.report.error_bound, 1e-8);

  for (const Options& too_few : {Options{GetParam(), 0, usual}, Options{GetParam(), usual, 0, 1e-20}}) {
    wide.run(too_few);
    EXPECT_EQ(wide.report.reason, LIBXSTREAM_GEMM_TOO_WIDE);
    EXPECT_LE(wide.error(), wide.k * kRoundoff);
  }
}

TEST_P(OzakiMethod, SparseScaledAndParallelDataKeepTheBound) {
  RealProduct product(20, 18, 24);
  for (long term = 0; term < product.k; ++term) {
    for (long row = 0; row < product.m; ++row)
      product.a[row + term * 20] *= term >= row && row != 3 ? std::ldexp(1, 40 * row - 400) : 0;
    for (long column = 0; column < product.n; ++column)
      product.b[term + column * 24] *= term <= column ? std::ldexp(1, 500 - 50 * column) : 0;
  }
  expect_within_bound(product, {});
  // Parallel vectors are the worst case of Cauchy and Schwarz, and the largest digits that of the sums.
  for (const double value : {0x1.fffffffffffffp-1, -0x1.0101010101010p-1, 0.61, 0.75}) {
    RealProduct parallel(std::vector(2000, value), std::vector(2000, value));
    expect_within_bound(parallel, {});
  }
}

TEST_P(OzakiMethod, ExtremeExponentsAreRight) {
  RealProduct crossed({1, 0x1p-70}, {0x1p-70, 1});
  EXPECT_EQ(crossed.run({GetParam()})[0], 0x1p-69);
  EXPECT_EQ(crossed.report.reason, LIBXSTREAM_GEMM_TOO_WIDE);
  for (const auto& [a, b, c] : {std::array{0x1p-1074, 0x1p1000, 0x1p-74},
                                {0x1.8p-1060, 0x1.fffffffffffffp1023, 0x1.8p-1060 * 0x1.fffffffffffffp1023},
                                {0x1p-600, 0x1.8p-473, 0x1.8p-1073},
                                {0x1p-1074, 0x1p-1074, 0},
                                {0x1p1000, -0x1p100, -kInfinity},
                                {0, 5, 0}}) {
    for (RealProduct product : {RealProduct(std::vector{a}, std::vector{b}), RealProduct({0, a}, {0, b})}) {
      EXPECT_EQ(product.run({GetParam()})[0], c);
      EXPECT_EQ(product.report.method, GetParam());
    }
  }
}

TEST_P(OzakiMethod, OnlyRowsAndColumnsWithNaNOrInfAreNative) {
  EXPECT_TRUE(std::isnan(RealProduct({kInfinity, 1}, {0, 1}).run({GetParam()})[0]));
  RealProduct product(40, 30, 200);
  const std::vector<double> clean = product.run({GetParam(), 8});
  product.a[5 + 199 * 40] = kInfinity, product.a[39 + 130 * 40] = std::nan(""), product.b[7 + 2 * 200] = -kInfinity;
  const std::vector<double> native = product.run({kNative});
  product.run({GetParam(), 8});
  EXPECT_EQ(std::tuple(product.report.method, product.report.native_rows, product.report.native_columns),
            std::tuple(GetParam(), 2, 1));
  for (int at = 0; at < 40 * 30; ++at) {
    const bool is_native = at % 40 == 5 || at % 40 == 39 || at / 40 == 2;
    ASSERT_THAT(product.c[at], testing::NanSensitiveDoubleNear(is_native ? native[at] : clean[at], 0)) << at;
  }
  std::fill_n(product.a.begin(), 20, kInfinity);
  EXPECT_EQ(std::abs(product.run({GetParam()})[0]), kInfinity);
  EXPECT_EQ(product.report.reason, LIBXSTREAM_GEMM_NOT_FINITE);
}

TEST_P(OzakiMethod, DepthsBeyond32BitSumsAreRight) {
  RealProduct product(2, 3, 140000);
  // In slices, these are all -128 but the first. The guard's sum saturates.
  for (long term = 0; term < product.k; ++term) product.a[2 * term] = product.b[term] = 1 - 0x1.0101010101p-7;
  expect_within_bound(product, {}, GetParam() == kCrt ? 3 : 10);
  EXPECT_GT(product.report.tiles, 1);
}

TEST_P(OzakiMethod, AShortWorkspaceTilesTheProduct) {
  RealProduct product(300, 520, 260, 3);
  const auto most = [&](const Options& options) {
    return libxstream::ozaki::workspace<double>(LIBXSTREAM_COLUMN_MAJOR, product.m, product.n, product.k, options);
  };
  const std::vector<double> whole = product.run({GetParam()});
  const std::size_t needed = product.report.workspace;
  EXPECT_EQ(product.report.tiles, 1);
  EXPECT_LE(needed, most({GetParam()}));
  EXPECT_EQ(needed, most({GetParam(), product.report.count}));

  const Options capped{.method = GetParam(), .workspace = needed / 3};
  EXPECT_EQ(product.run(capped), whole);
  EXPECT_GT(product.report.tiles, 3);
  EXPECT_LE(product.report.workspace, most(capped));
  EXPECT_LE(most(capped), capped.workspace);

  // Now the depth is cut too.
  expect_within_bound(product, {.workspace = GetParam() == kBf16 ? 2200000U : 1700000U}, 3, 997);
  EXPECT_EQ(product.report.tiles, 27);
  product.run({.method = GetParam(), .workspace = 100000});
  EXPECT_EQ(product.report.reason, LIBXSTREAM_GEMM_NO_ROOM);
  EXPECT_LE(product.error(997), product.k * kRoundoff);
}

TEST(Ozaki, AnInfiniteAlphaIsLeftToNativeArithmetic) {
  RealProduct product({kInfinity, 1}, {1, 1});
  product.run_by([](const double* a, const double* b, double* c, const libxstream::Stream& stream) {
    libxstream::ozaki::gemm(LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_NO_TRANSPOSE, LIBXSTREAM_NO_TRANSPOSE, 1, 1, 2,
                            kInfinity, a, 1, b, 2, 0, c, 1, {kCrt}, stream);
  });
  EXPECT_EQ(product.c[0], kInfinity);
}

TEST(Ozaki, HasNoRaceOrStrayAccessInOclgrind) {
  if (!is_child()) return expect_clean_in_oclgrind();
  for (const auto method : {kCrt, kSlices}) {
    RealProduct product(5, 3, 9);
    product.run({method, method == kCrt ? 0 : 2});
    EXPECT_EQ(product.report.method, method);
    EXPECT_LT(product.error(), 1e-3);
  }
  leave_oclgrind();
}

TEST(Ozaki, TheGuardFindsOneSensitiveEntryInAnyTile) {
  for (const auto& [row, column] : {std::pair{0, 0}, {8, 1}, {127, 255}, {130, 256}, {268, 300}}) {
    RealProduct product(269, 301, 256);
    for (long term = 0; term < product.k; ++term)
      (term % 2 == 0 ? product.a[row + term * 269] : product.b[term + column * 256]) *= 0x1p-90;
    product.run({.method = kCrt, .workspace = row < 100 ? 0U : 1500000U});
    EXPECT_EQ(product.report.reason, LIBXSTREAM_GEMM_TOO_WIDE) << row << ' ' << column;
    EXPECT_LE(product.error_at(row, column), product.k * kRoundoff);
  }
}

TEST(Ozaki, ComplexProductsAreTiledAndKeepNaNInItsRowAndColumn) {
  using Complex = std::complex<double>;
  constexpr int m = 140, n = 150, k = 80;
  const std::vector<double> reals = random_reals(2 * (m + n) * k, 5);
  std::vector<Complex> values(reinterpret_cast<const Complex*>(reals.data()),
                              reinterpret_cast<const Complex*>(reals.data()) + (m + n) * k);
  values[133].imag(std::nan("")), values[(m + 129) * k].real(kInfinity);
  const libxstream::Stream stream;
  const libxstream::DeviceArray<Complex> operands(values, stream), c(m * n);
  const auto report = libxstream::ozaki::gemm(LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_NO_TRANSPOSE, LIBXSTREAM_NO_TRANSPOSE,
                                              m, n, k, 1, operands.data(), m, operands.data() + m * k, k, 0, c.data(),
                                              m, {.method = kCrt, .workspace = 1500000}, stream);
  EXPECT_EQ(std::tuple(report.tiles, report.native_rows, report.native_columns), std::tuple(8, 1, 1));
  const std::vector<Complex> found = contents(c, stream);
  for (int at = 0; at < m * n; ++at) {
    ASSERT_EQ(std::isfinite(std::abs(found[at])), at % m != 133 && at / m != 129) << at;
    if (at % 37 != 0 || !std::isfinite(std::abs(found[at]))) continue;
    ExactSum real, imaginary;
    for (int term = 0; term < k; ++term) {
      const Complex a = values[at % m + term * m], b = values[(m + at / m) * k + term];
      real.add(a.real(), b.real()), real.add(-a.imag(), b.imag());
      imaginary.add(a.real(), b.imag()), imaginary.add(a.imag(), b.real());
    }
    ASSERT_LT(std::abs(found[at] - Complex(real.value(), imaginary.value())), 40 * kRoundoff) << at;
  }
}

}  // namespace
}  // namespace xs::test

// The interface of the emulation: its workspace, reports, options and variable.
#include <thread>

#include "ozaki/exact_product.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using libxstream::ozaki::Options;
using testing::HasSubstr;

TEST(Ozaki, WorkspaceIsReusedAndStaysWithinItsCap) {
  const libxstream::Stream stream;
  const libxstream::DeviceArray<double> a(random_reals(400 * 400, 1), stream), c(400 * 400);
  const auto bytes_after_a_call = [&](int side, std::size_t cap) {
    libxstream::ozaki::gemm(LIBXSTREAM_ROW_MAJOR, LIBXSTREAM_NO_TRANSPOSE, LIBXSTREAM_TRANSPOSE, side, side, side, 1,
                            a.data(), side, a.data(), side, 0, c.data(), side, {.method = kCrt, .workspace = cap},
                            stream);
    EXPECT_EQ(libxstream::ozaki::last_report().method, kCrt);
    return device().device_pool().bytes_in_use();
  };
  const std::size_t before = device().device_pool().bytes_in_use(), first = bytes_after_a_call(100, 0);
  EXPECT_GT(first, before);
  EXPECT_EQ(bytes_after_a_call(100, 0), first);
  for (const int side : {130, 260, 300, 400, 100, 400}) EXPECT_LE(bytes_after_a_call(side, 5000000), before + 5000000);
  for (const auto method : {kCrt, kSlices, kBf16})
    EXPECT_LT(libxstream::ozaki::workspace<double>(LIBXSTREAM_COLUMN_MAJOR, 8192, 8192, 8192, {method}), 4e9);
  EXPECT_EQ(libxstream::ozaki::workspace<double>(LIBXSTREAM_COLUMN_MAJOR, 8192, 8192, 8192, {kNative}), 0);
}

TEST(Ozaki, ThreadsGetTheirOwnResultsAndReports) {
  std::vector<std::jthread> threads;
  for (const int count : {12, 13, 14}) {
    threads.emplace_back([count] {
      libxstream_gemm_report_t none;
      EXPECT_REFUSED(libxstream_ozaki_last_report(&none), LIBXSTREAM_ERROR_ARGUMENT, "no DGEMM or ZGEMM yet");
      RealProduct product(count, 9, 64);
      product.run({kCrt, count, 0, 1e-9});
      EXPECT_EQ(libxstream::ozaki::last_report().count, count);
      EXPECT_LE(product.error(), product.report.error_bound + kRoundoff);
    });
  }
}

TEST(Ozaki, BadOptionsAreRefusedAndChangeNothing) {
  const libxstream::Stream stream;
  const libxstream::DeviceArray<double> x(std::vector{2.0, 3.0}, stream);
  const auto call = [&](Options options, libxstream_type_t type = LIBXSTREAM_REAL8, int m = 1) {
    const double one = 1;
    return libxstream_ozaki_gemm(type, LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_NO_TRANSPOSE, LIBXSTREAM_NO_TRANSPOSE, m, 1,
                                 1, &one, x.data(), m, x.data(), 1, &one, x.data() + 1, m, &options, nullptr,
                                 stream.get());
  };
  EXPECT_REFUSED(call({kCrt, 31}), LIBXSTREAM_ERROR_ARGUMENT, "crt takes a count from 1 to 30, not 31");
  EXPECT_REFUSED(call({kSlices, -1}), LIBXSTREAM_ERROR_ARGUMENT, "from 1 to 15, not -1");
  EXPECT_REFUSED(call({kCrt, 9, 8}), LIBXSTREAM_ERROR_ARGUMENT, "above the most allowed");
  EXPECT_REFUSED(call({LIBXSTREAM_GEMM_AUTO, 15}), LIBXSTREAM_ERROR_ARGUMENT, "auto takes no count");
  EXPECT_REFUSED(call({kCrt, 0, 0, std::nan("")}), LIBXSTREAM_ERROR_ARGUMENT, "tolerance");
  EXPECT_REFUSED(call({static_cast<libxstream_gemm_method_t>(7)}), LIBXSTREAM_ERROR_ARGUMENT, "7 is no method");
  EXPECT_REFUSED(call({kCrt}, LIBXSTREAM_REAL4), LIBXSTREAM_ERROR_ARGUMENT, "only LIBXSTREAM_REAL8");
  EXPECT_REFUSED(call({kCrt}, LIBXSTREAM_REAL8, 2), LIBXSTREAM_ERROR_ARGUMENT, "C");
  EXPECT_EQ(contents(x, stream), (std::vector{2.0, 3.0}));
}

TEST(Ozaki, TheVariableSelectsTheMethodUnderTheBlasInterface) {
  if (!is_child()) {
    EXPECT_THAT(rerun({"LIBXSTREAM_GEMM= CRT:9", "LIBXSTREAM_PROFILE=1"}).err, testing::ContainsRegex("gemm .* crt"));
    EXPECT_THAT(rerun({"LIBXSTREAM_GEMM=crt:31"}).err,
                HasSubstr("LIBXSTREAM_GEMM=crt:31 is ignored: crt takes a count"));
    return;
  }
  const bool is_valid = std::string(std::getenv("LIBXSTREAM_GEMM")).ends_with(":9");
  RealProduct product(10, 10, 50);
  product.run_by([](const double* a, const double* b, double* c, const libxstream::Stream& stream) {
    libxstream::blas::gemm(LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_NO_TRANSPOSE, LIBXSTREAM_NO_TRANSPOSE, 10, 10, 50, 1, a,
                           10, b, 50, 0, c, 10, stream);
  });
  EXPECT_EQ(libxstream::ozaki::last_report().count, is_valid ? 9 : 0);
  EXPECT_THAT(product.error(), testing::AllOf(testing::Gt(is_valid ? 1e-12 : 0), testing::Lt(is_valid ? 1e-8 : 1e-15)));
}

}  // namespace
}  // namespace xs::test

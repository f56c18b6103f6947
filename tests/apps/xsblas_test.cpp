#include "blas/blas.hpp"
#include "cases/dense_case.hpp"
#include "support/device.hpp"
#include "support/tools.hpp"
#include "xsblas/jobs.hpp"

namespace xs::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Xsblas = ToolTest;

TEST_F(Xsblas, ChecksTimesAndRecordsEachSize) {
  const json rows = json_of({"xsblas", "DGEMM", "40 X 30 x 20", "33", "--trans", "nt", "--repeats", "1"})["results"];
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0]["case"], "gemm 40x30x20 NT");
  EXPECT_EQ(rows[1]["case"], "gemm 33x33x33 NT");
  EXPECT_EQ(rows[0]["right"], true);
  EXPECT_NE(rows[0]["variant"], "");
  EXPECT_NEAR(rows[0]["gflops"].get<double>() * rows[0]["microseconds"].get<double>(), 2e-3 * 40 * 30 * 20, 0.1);
  EXPECT_THAT(tool({"xstune", "results", "--csv"}).out, HasSubstr("gemm 33x33x33 NT"));
}

TEST_F(Xsblas, RefusesBadInputWithItsCause) {
  for (const auto& [command, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"xsblas", "getrf"}, "there is no routine 'getrf'"},
           {{"xsblas", "gemm", "5x5"}, "gemm takes N or MxNxK"},
           {{"xsblas", "gemm", "0"}, "bad size '0'"},
           {{"xsblas", "syevd", "5x5"}, "syevd takes N,"},
           {{"xsblas", "gemm", "1000000000"}, "in one allocation"},
           {{"xsblas", "gemm", "--trans", "T"}, "two of N, T and C"},
           {{"xsblas", "gemm", "--upper"}, "gemm takes no --upper"},
           {{"xsblas", "zherk", "--trans", "T"}, "no plain transpose"},
           {{"xsblas", "dhemm"}, "for the complex types"},
           {{"xsblas", "zgemm", "--type", "d"}, "names its type"},
           {{"xstune", "gemm", "64x64"}, "4096x4096x64"},
           {{"xstune", "gemm", "900000000x900000000x9"}, "that a matrix may take"}}) {
    const Outcome outcome = tool(command);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(Xsblas, ShowsThatAShapesParametersServeThatShapeAlone) {
  const blas::Gemm::Problem problem = blas::Gemm::parse(ElementType::real8, "40x30x20").value();
  const Choice usual = candidates_for<blas::Gemm>(device().info(), problem, "").front();
  const std::string path =
      home_.write("p.json", parameters_as_json({{"*", "gemm", "d", "40x30x20", usual.variant, usual.parameters}}));
  const json rows =
      json_of({"xsblas", "gemm", "40x30x20", "40x30x21", "--repeats", "1"}, {"LIBXSTREAM_PARAMS=" + path})["results"];
  EXPECT_EQ(rows[0]["parameter_source"], "environment");
  EXPECT_EQ(rows[1]["parameter_source"], usual.origin);
}

TEST_F(Xsblas, RunsAShapeWithWhatXstuneFoundForIt) {
  if (!is_full_run()) GTEST_SKIP() << "tuning compiles many kernels";
  EXPECT_EQ(json_of({"xstune", "gemm", "96X80x64", "--budget", "5s"})["results"].size(), 1U);
  EXPECT_EQ(json_of({"xsblas", "gemm", "96x80x64"})["results"][0]["right"], true);
}

TEST(DenseCases, AreRightInEveryForm) {
  const ScopedStream stream(device(), "test");
  const std::string complex = is_full_run() ? "z" : "d";
  for (const apps::DenseOptions& options :
       std::vector<apps::DenseOptions>{{"axpy", "", {"70"}},
                                       {"gemv", "T", {"70x9"}},
                                       {complex + "gemm", "CT", {"20x9x7"}},
                                       {"symm", "", {"20x9"}, {}, true, true},
                                       {is_full_run() ? "hemm" : "symm", "", {"20x9"}},
                                       {is_full_run() ? "herk" : "syrk", "C", {"20x9"}},
                                       {is_full_run() ? "her2k" : "syr2k", "", {"20x9"}, {}, true},
                                       {complex + "trmm", "C", {"20x9"}, {}, false, true},
                                       {complex + "trsm", "C", {"20x9", "1"}, {}, true},
                                       {"sygvd", "", {"20", "1"}}}) {
    for (const apps::DenseJob& job : options.read_jobs())
      EXPECT_TRUE(job.make_case(*stream)->check().is_right) << job.name;
  }
}

TEST(DenseCases, NoticeOneElementThatIsSlightlyWrong) {
  struct Spoiled : apps::DenseCase {
    using DenseCase::DenseCase;
    void run() override {
      DenseCase::run();
      const blas::Matrix element = call().c.block(17, 11, 1, 1);
      blas::run(stream_, {blas::Routine::axpy, 0, element, {}, factor, element});
    }
    double factor = 1;
  };
  const ScopedStream stream(device(), "test");
  for (const auto routine : {blas::Routine::gemm, blas::Routine::symm, blas::Routine::syr2k, blas::Routine::trsm}) {
    const blas::Band triangle = routine == blas::Routine::gemm ? blas::kWhole : blas::kLower;
    Spoiled subject(
        *stream,
        {.routine = routine, .triangle = triangle, .m = 30, .n = 30, .k = 30, .beta = 0, .strides = {30, 30, 30}}, "");
    EXPECT_TRUE(subject.check().is_right) << name_of(routine);
    subject.factor = 1 + 1e-9;
    EXPECT_FALSE(subject.check().is_right) << name_of(routine);
  }
}

}  // namespace
}  // namespace xs::test

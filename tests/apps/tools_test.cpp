// The tools as a user runs them.
#include "support/tools.hpp"

#include "cases/eigen_case.hpp"
#include "cases/gemm_case.hpp"
#include "cases/helper_case.hpp"
#include "cases/link_cases.hpp"
#include "cases/norms_case.hpp"
#include "cases/reduce_case.hpp"
#include "cases/registry.hpp"
#include "cases/stack_case.hpp"
#include "cases/transfer_case.hpp"
#include "cases/transpose_case.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using Tools = ToolTest;
using Xssmm = ToolTest;
using Xsinfo = ToolTest;

TEST_F(Tools, HaveHelpAndVersionEvenWithoutADevice) {
  if (!can_hide_drivers()) GTEST_SKIP() << "this loader cannot be kept from its drivers";
  for (const std::string name : {"xsblas", "xsinfo", "xsozaki", "xssmm", "xstune"}) {
    EXPECT_THAT(tool({name, "--help"}, {kNoDriver}).out, HasSubstr("Examples:"));
    EXPECT_THAT(tool({name, "--version"}, {kNoDriver}).out, HasSubstr(libxstream_version()));
    EXPECT_EQ(tool({name, name == "xsinfo" ? "--check" : name == "xsblas" ? "gemm" : "5x5x5"}, {kNoDriver}).status, 3);
  }
}

TEST_F(Tools, HelpListsTheVariantsOfWhatTheyRun) {
  EXPECT_THAT(tool({"xstune", "gemm", "--help"}).out, HasSubstr("async"));
  EXPECT_THAT(tool({"xssmm", "--help"}).out, HasSubstr("tensor, portable, cpu"));
  EXPECT_THAT(tool({"xsozaki", "--help"}).out, HasSubstr("wgmma"));
  EXPECT_THAT(tool({"xsinfo", "--help"}).out, testing::AllOf(HasSubstr("async"), HasSubstr("wgmma")));
}

TEST_F(Tools, RefuseBadInputWithStatus2) {
  const TemporaryFolder folder;
  const std::string broken = folder.write("broken.stack", "5 5 5 1 1 1\n5 5 5 1 -4 1\n");
  for (const auto& [command, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"xssmm", "0x5x5"}, "'0x5x5'"},
           {{"xssmm", "23x23"}, "'23x23'"},
           {{"xssmm", "--stack", broken}, broken + ":2:"},
           {{"xssmm", "--shapes", "/no/such/file"}, "/no/such/file"},
           {{"xssmm", "--device", "abacus"}, "unknown device 'abacus'"},
           {{"xssmm", "--variant", "fast"}, "tensor, portable, cpu"},
           {{"xssmm", "--triplets", "2", "3"}, "in quotes"},
           {{"xssmm", "--type", "q"}, "s|d|c|z"},
           {{"xssmm", "--size", "0"}, "positive"},
           {{"xsinfo", "--device", "99"}, "unknown device '99'"},
           {{"xsinfo", "--check", "--variant", "fast"}, "the variants are"},
           {{"xsinfo", "--check", "--family", "norms", "--variant", "tensor"}, "has none of that name"},
           {{"xsinfo", "--frobnicate"}, "--frobnicate"}}) {
    const Outcome outcome = tool(command);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Xssmm, MeasuresShapesListsAndRecordedStacks) {
  const TemporaryFolder folder;
  const json report =
      json_of({"xssmm", "5x13x5", "--triplets", "1", "--shapes", folder.write("list", "3 2 5\n"), "--stack",
               data_file("13x13x13.stack.gz"), data_file("mixed.stack.gz"), "--size", "500", "--repeats", "3"},
              {"LIBXSTREAM_PARAMS=0"});
  EXPECT_EQ(report["device"]["name"], device().info().name);
  std::vector<std::string> cases;
  for (const json& row : report["results"]) {
    cases.push_back(row["case"]);
    EXPECT_EQ(row["repeats"], 3);
    EXPECT_EQ(row["parameter_source"], "default");
    EXPECT_LT(row["error"], 1e-14);
    EXPECT_GT(row["percent_of_limit"], 0);
  }
  EXPECT_THAT(cases, testing::ElementsAre("5x13x5", "1x1x1", "3x2x5", "13x13x13.stack.gz", "mixed.stack.gz"));
  const json& first = report["results"][0];
  EXPECT_NEAR(first["gflops"].get<double>() * first["microseconds"].get<double>(), 500 * 2 * 325 / 1e3, 1e-6);
}

TEST_F(Xssmm, TakesThePositionalFormATypeAndAVariant) {
  const json row =
      json_of({"xssmm", "2", "300", "13", "9", "23", "--type", "C", "--variant", "portable"})["results"][0];
  EXPECT_EQ(row["case"], "13x9x23");
  EXPECT_EQ(row["repeats"], 2);
  EXPECT_EQ(row["size"], 300);
  EXPECT_EQ(row["type"], "c");
  EXPECT_EQ(row["variant"], "portable");
}

TEST_F(Xssmm, PrintsATableOfTransposes) {
  const Outcome outcome = tool({"xssmm", "--transpose", "5x13", "23x23x23", "--size", "100"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("5x13 +d +100 .*\n +23x23 +d +100 "));
}

TEST_F(Xssmm, ItsCheckNoticesAWrongKernel) {
  struct Spoiled : apps::StackCase {
    using StackCase::compare_on_device, StackCase::problem_, StackCase::StackCase;
  };
  const ScopedStream stream(device(), "test");
  Spoiled stack(*stream, ElementType::real8, apps::realistic_stack({5, 13, 5}, 100));
  EXPECT_TRUE(stack.check().is_right);
  stack.problem_.b_transposed = false;
  EXPECT_FALSE(stack.check().is_right);
  EXPECT_GT(stack.check().error, 0.1);
  stack.compare_on_device();
  EXPECT_GT(stack.check().error, 0.1);
}

// A run that does nothing must not pass on what an earlier run has left.
template <class C, class... Arguments>
void expect_idle_run_to_be_wrong(Arguments&&... arguments) {
  struct Idle : C {
    using C::C;
    void run() override {
      if (!is_idle) C::run();
    }
    bool is_idle = false;
  };
  const ScopedStream stream(device(), "test");
  Idle subject(*stream, arguments...);
  EXPECT_TRUE(subject.check().is_right) << subject.work().problem;
  subject.is_idle = true;
  EXPECT_FALSE(subject.check().is_right) << subject.work().problem;
}

TEST(Cases, NoticeARunThatDoesNothing) {
  constexpr ElementType kType = ElementType::real8;
  expect_idle_run_to_be_wrong<apps::TransferCase>(1001U, 13U);
  expect_idle_run_to_be_wrong<apps::TwoWayCase>(1001U);
  expect_idle_run_to_be_wrong<apps::PeerCase>(device(), "peer", 1001U);
  expect_idle_run_to_be_wrong<apps::TransposeCase>(kType, 13, 23, 3);
  expect_idle_run_to_be_wrong<apps::NormsCase>(5);
  expect_idle_run_to_be_wrong<apps::GemmCase>(apps::random_problem(apps::plain_product(kType, 9, 8, 7)));
  for (const blas::Routine routine : {blas::Routine::axpy, blas::Routine::gemv, blas::Routine::trsm})
    expect_idle_run_to_be_wrong<apps::HelperCase>(routine, kType, 9, 1);
  expect_idle_run_to_be_wrong<apps::EigenCase>(kType, 9);
  expect_idle_run_to_be_wrong<apps::ReduceCase>(kType, 100U);
}

TEST_F(Xsinfo, ListsTheChosenDeviceAndWhy) {
  const json chosen = json_of({"xsinfo"})["devices"][runtime().active_index()];
  EXPECT_EQ(chosen["name"], device().info().name);
  EXPECT_EQ(chosen["chosen"], true);
  EXPECT_NE(chosen["reason"], "");
  EXPECT_THAT(chosen["variants"].get<std::string>(), HasSubstr("portable"));
}

TEST_F(Xsinfo, SaysHowToMendAMissingPlatform) {
  if (!can_hide_drivers()) GTEST_SKIP() << "this loader cannot be kept from its drivers";
  EXPECT_THAT(tool({"xsinfo"}, {kNoDriver}).out, HasSubstr("There is no OpenCL platform"));
}

TEST_F(Xsinfo, ChecksEveryVariantOfStacks) {
  std::map<std::string, int> passed;
  const json report = json_of({"xsinfo", "--check", "--family", "smm"});
  for (const json& row : report["checks"]) passed[row["variant"]] += row["result"] == "ok" ? 1 : 0;
  for (const std::string& variant : runnable_variants()) EXPECT_EQ(passed[variant], 9) << variant;
}

// The quick run has time for the variants that a CPU prefers.
TEST_F(Xsinfo, ChecksEveryFamilyInAllItsTypes) {
  std::vector<std::string> command = {"xsinfo", "--check"};
  if (!is_full_run()) command.insert(command.end(), {"--variant", "cpu"});
  std::set<std::string> passed;
  const json report = json_of(command);
  for (const json& row : report["checks"]) {
    if (row["result"] == "ok") passed.insert(joined({row["family"], row["variant"], row["type"]}, " "));
  }
  for (const apps::Family& family : apps::families()) {
    for (const ElementType type : family.types) {
      for (const std::string& variant : family.ranked_variants(device().info(), type)) {
        if (family.name == "toy" || (!is_full_run() && variant != "cpu")) continue;
        EXPECT_THAT(passed, testing::Contains(formatted("{} {} {}", family.name, variant, name_of(type))));
      }
    }
  }
}

TEST_F(Xsinfo, ChecksTheTransfers) {
  const json rows = json_of({"xsinfo", "--check", "--family", "transfer"})["checks"];
  EXPECT_EQ(rows.size(), 12);
  for (const json& row : rows) EXPECT_EQ(row["result"], "ok") << row["case"];
}

TEST_F(Xsinfo, MeasuresTransfersOverlapAndLatency) {
  const json report = json_of({"xsinfo", "--bench"});
  for (const char* rate : {"pinned_h2d", "pinned_d2h", "pageable_h2d", "pageable_d2h", "d2d"})
    EXPECT_GT(report["transfers"][3][rate], 0) << rate;
  EXPECT_EQ(report["transfers"][3]["right"], true);
  EXPECT_GT(report["overlap"]["both_milliseconds"], 0);
  EXPECT_EQ(report["latency"].size(), 6);
}

}  // namespace
}  // namespace xs::test

// Labels, run numbers, --device all, and xsinfo's view of a node.
#include "cases/peak_case.hpp"
#include "support/device.hpp"
#include "support/tools.hpp"

namespace xs::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::vector<std::string> kTwoDevices = {"POCL_DEVICES=pthread pthread", "LIBXSTREAM_DEVTYPE=cpu",
                                              "LIBXSTREAM_VENDOR=portable"};

class Node : public ToolTest {
 protected:
  static std::vector<std::string> quick_check(const std::vector<std::string>& more) {
    std::vector<std::string> command = {"xsinfo", "--check", "--family", "transfer"};
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }
  [[nodiscard]] bool has_pocl() const { return tool({"xsinfo"}, kTwoDevices).status == 0; }
};

TEST_F(Node, ARunPrintsItsNumberAndKeepsItsLabel) {
  const std::string label = "driver 580, \"new\"; -- é";
  EXPECT_THAT(tool(quick_check({})).out, testing::EndsWith("  run  1\n"));
  EXPECT_EQ(json_of(quick_check({"--label", label}))["run"], json({{"number", 2}, {"label", label}}));
  // A batch job has a file of its own, in which this run is the first.
  EXPECT_EQ(json_of(quick_check({"--label", "job"}), {"SLURM_JOB_ID=7"})["run"]["number"], 3);
  EXPECT_EQ(json_of(quick_check({}))["run"]["number"], 4);
  EXPECT_FALSE(json_of(quick_check({"--no-record"})).contains("run"));

  EXPECT_EQ(json_of({"xstune", "results", "--runs", "--run", "3"})["runs"].at(0)["label"], "job");
  EXPECT_EQ(json_of({"xstune", "compare", label, "last"})["summary"]["compared"], 12);
  EXPECT_THAT(tool(quick_check({"--label", "two\nlines"})).err, HasSubstr("one line"));
  EXPECT_THAT(tool(quick_check({"--label", "a\xFF"})).err, HasSubstr("UTF-8"));
}

TEST_F(Node, AFileWhoseNameIsNotUtf8IsRecordedAsText) {
  EXPECT_EQ(tool({"xssmm", "--repeats", "1", "--stack", home_.write("a\xFF.stack", "1 1 1 1 1 1\n")}).status, 0);
  EXPECT_THAT(tool({"xstune", "results", "--csv"}).out, HasSubstr("a\uFFFD.stack"));
  EXPECT_THAT(tool({"xstune", "results", "--csv", "--runs"}).out, HasSubstr("a\uFFFD.stack"));
}

TEST_F(Node, DeviceAllRunsAndRecordsEachDevice) {
  if (!has_pocl()) GTEST_SKIP() << "needs PoCL";
  const json runs =
      json_of({"xssmm", "1x1x1", "--size", "5", "--repeats", "1", "--device", "all"}, kTwoDevices)["runs"];
  const json recorded = json_of({"xstune", "results", "--runs"})["runs"];

  ASSERT_EQ(runs.size(), 2);
  EXPECT_NE(runs[0]["device"]["index"], runs[1]["device"]["index"]);
  for (const std::size_t turn : {0U, 1U}) {
    EXPECT_EQ(runs[turn]["results"].at(0)["right"], true);
    EXPECT_EQ(recorded.at(1 - turn)["run"], runs[turn]["run"]["number"]);
    EXPECT_EQ(recorded.at(1 - turn)["device_index"], runs[turn]["device"]["index"]);
  }
}

TEST_F(Node, AFailedDeviceDoesNotStopTheNextAndItsChecksAreRecorded) {
  if (!has_pocl()) GTEST_SKIP() << "needs PoCL";
  std::vector<std::string> broken = kTwoDevices;
  broken.emplace_back("XS_TOY_MISCOMPILED=1");
  const Outcome outcome = tool(
      {"unit_tests", "xsinfo", "--check", "--family", "toy", "--variant", "interleaved", "--device", "all", "--json"},
      broken);

  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(json::parse(outcome.out)["runs"].size(), 2);
  const json failed = json_of({"xstune", "results", "--run", "2"})["measurements"].at(0);
  EXPECT_EQ(failed["right"], false);
  EXPECT_THAT(failed["message"].get<std::string>(), HasSubstr("first-use check"));
}

TEST_F(Node, BenchHasPeaksChosenSizesAndCopiesBothWaysAndBetweenDevices) {
  if (!has_pocl()) GTEST_SKIP() << "needs PoCL";
  const json report = json_of({"xsinfo", "--bench", "--size", "1001,64K"}, kTwoDevices);

  ASSERT_EQ(report["transfers"].size(), 2);
  EXPECT_EQ(report["transfers"][0]["bytes"], 1001);
  EXPECT_GT(report["transfers"][1]["pinned_both"], 0);
  ASSERT_EQ(report["peers"].size(), 1);
  EXPECT_NE(report["peers"][0]["to"], report["device"]["index"]);
  EXPECT_EQ(report["peers"][0]["bytes"], 65536);
  EXPECT_EQ(report["peaks"].at(0)["unit"], "FP64 vector");
  EXPECT_EQ(report["peaks"].at(1)["unit"], "FP32 vector");
  for (const char* bad : {"0", "much", "100000G"})
    EXPECT_EQ(tool({"xsinfo", "--bench", "--size", bad}).status, 2) << bad;
}

TEST_F(Node, TheListingHasClockLocalMemoryAndExtensions) {
  const cl::Device& handle = device().info().handle;
  const json listed = json_of({"xsinfo"})["devices"][runtime().active_index()];
  EXPECT_EQ(listed["clock_mhz"], handle.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>());
  EXPECT_EQ(listed["local_memory_bytes"], handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  EXPECT_THAT(listed["extensions"].get<std::string>(), HasSubstr("cl_khr_byte_addressable_store"));
  if (device().info().nvidia_sm == 0) return;
  EXPECT_THAT(listed.value("uuid", ""), testing::MatchesRegex("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
  EXPECT_EQ(json_of({"xsinfo", "--device", listed["pci_address"]})["devices"][runtime().active_index()]["chosen"],
            true);
}

TEST(NodeCases, APeakThatSkipsStepsIsWrong) {
  const ScopedStream stream(device(), "test");
  for (apps::PeakKernel kernel : apps::all_peak_kernels(device().info())) {
    EXPECT_TRUE(apps::PeakCase(*stream, kernel).check().is_right) << kernel.name;
    kernel.steps -= kernel.steps / 10;
    EXPECT_FALSE(apps::PeakCase(*stream, kernel).check().is_right) << kernel.name;
  }
}

}  // namespace
}  // namespace xs::test

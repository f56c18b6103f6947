#include <nlohmann/json.hpp>

#include "support/device.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;

// Ten calls with six products of 3x2x5 in two runs of C, and no finalize.
void multiply_and_exit() {
  const libxstream::Stream stream;
  const std::vector<libxstream::smm::Offsets> offsets = {{0, 0, 0}, {0, 0, 0}, {0, 0, 6},
                                                         {0, 0, 6}, {0, 0, 6}, {0, 0, 6}};
  const libxstream::DeviceArray<libxstream::smm::Offsets> stack(offsets, stream);
  const libxstream::DeviceArray<double> operand(std::vector(15, 1.0), stream), c(std::vector(12, 0.0), stream);
  for (int call = 0; call < 10; ++call) {
    libxstream::smm::multiply({3, 2, 5}, LIBXSTREAM_B_TRANSPOSED, stack, operand.data(), operand.data(), c.data(),
                              stream);
  }
  EXPECT_EQ(contents(c, stream).back(), 200);
}

TEST(Profile, IsSavedAsJson) {
  if (is_child()) return multiply_and_exit();
  const TemporaryFolder folder;
  rerun({"LIBXSTREAM_PROFILE=" + (folder.path() / "run.json").string()});

  const auto document = nlohmann::json::parse(read_file(folder.path() / "run.json").value_or(""));
  EXPECT_EQ(document["version"], 2);
  std::map<std::string, nlohmann::json> entries;
  for (const auto& entry : document["entries"]) entries[entry["routine"]] = entry;
  const auto& smm = entries["smm"];
  EXPECT_EQ(smm["shape"], "3x2x5");
  EXPECT_EQ(smm["type"], "d");
  EXPECT_EQ(smm["calls"], 10);
  EXPECT_EQ(smm["flops"], 10 * 6 * 2 * 30);
  EXPECT_EQ(smm["stack_size"], 6);
  EXPECT_EQ(smm["c_run_length"], 3);
  EXPECT_GT(smm["seconds"], 0);
  EXPECT_EQ(entries["h2d"]["calls"], 3);
  EXPECT_EQ(entries["d2h"]["bytes"], 96);
}

TEST(Profile, IsPrintedOnlyWhenAskedFor) {
  if (is_child()) return multiply_and_exit();
  EXPECT_THAT(rerun({"LIBXSTREAM_PROFILE=1"}).err, testing::ContainsRegex("smm +d +3x2x5 +[a-z]+ +10 "));
  EXPECT_EQ(rerun({}).err, "");
}

TEST(Profile, EachRankHasAFileOfItsOwn) {
  if (is_child()) return multiply_and_exit();
  const TemporaryFolder folder;
  rerun({"LIBXSTREAM_PROFILE=" + (folder.path() / "run.json").string(), "OMPI_COMM_WORLD_RANK=3"});
  EXPECT_TRUE(std::filesystem::exists(folder.path() / ("run." + host_name() + ".3.json")));
}

TEST(Profile, EachTaskOfAnArrayHasAFileOfItsOwn) {
  if (is_child()) return multiply_and_exit();
  const TemporaryFolder folder;
  for (const char* name : {"run.json", "run-7.json"})
    rerun({"LIBXSTREAM_PROFILE=" + (folder.path() / name).string(), "SLURM_ARRAY_JOB_ID=90", "SLURM_ARRAY_TASK_ID=7"});
  const auto document =
      nlohmann::json::parse(read_file(folder.path() / ("run." + host_name() + ".job90_7.0.json")).value_or(""));
  EXPECT_EQ(document["job"], "90");
  EXPECT_EQ(document["task"], "7");
  EXPECT_LT(document["started_at"], document["saved_at"]);
  EXPECT_TRUE(std::filesystem::exists(folder.path() / "run-7.json"));
}

TEST(Profile, UnwritableFileIsAWarning) {
  if (is_child()) return multiply_and_exit();
  EXPECT_THAT(rerun({"LIBXSTREAM_PROFILE=/proc/none/run.json"}).err, HasSubstr("cannot write /proc/none/run.json"));
}

}  // namespace
}  // namespace xs::test

// The tools on a job's profile, and upstream's ways to call xssmm.
#include "io/job_profile.hpp"

#include <fstream>

#include "support/tools.hpp"
#include "support/usage_error.hpp"
#include "xssmm/jobs.hpp"
#include "xstune/targets.hpp"

namespace xs::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kProfile = R"({"format": "libxstream-profile", "version": 2, "started_at": 100, "saved_at": 120,
 "inside_seconds": 9, "entries": [
  {"routine": "smm", "device": "G'1", "type": "d", "shape": "5x13x5", "variant": "tensor", "calls": 10, "flops": 6.5e8,
   "seconds": 3, "stack_size": 200, "c_run_length": 4, "host_seconds": 0.5},
  {"routine": "smm", "type": "d", "shape": "mixed-small", "calls": 7, "seconds": 1, "stack_size": 300},
  {"routine": "smm", "type": "d", "shape": "2x2x2", "seconds": 0.001, "stack_size": 3},
  {"routine": "syrk", "type": "z", "shape": "<= 512x512x64, medium", "seconds": 2},
  {"routine": "gemm", "type": "d", "shape": "<= 64x1x64", "seconds": 0.25},
  {"routine": "gemm", "type": "d", "shape": "<= 64x64x64", "variant": "crt", "seconds": 0.25},
  {"routine": "integrate", "type": "d", "shape": "general", "seconds": 0.5},
  {"routine": "kernel", "shape": "a\u001b[2J\"<b>", "seconds": 0.499},
  {"routine": "h2d", "shape": "<= 1 MiB", "bytes": 1e9, "seconds": 0.5}],
 "activities": [
  {"activity": "compile", "name": "one", "calls": 1, "host_seconds": 4, "background_seconds": 1},
  {"activity": "compile", "name": "two", "calls": 1, "host_seconds": 2},
  {"activity": "wait", "name": "libxstream_stream_sync", "calls": 3, "host_seconds": 3.5}],
 "left_to_host": [{"routine": "gemm", "reason": "too small", "calls": 1234}]})";

using JobProfile = ToolTest;

std::vector<std::string> names_of(const std::vector<apps::Target>& targets) {
  std::vector<std::string> names;
  for (const apps::Target& target : targets) names.push_back(target.family + ' ' + target.name());
  return names;
}

TEST_F(JobProfile, ReportSaysWhereTheTimeWent) {
  const std::string profile = home_.write("run", kProfile);
  const json report = json_of({"xstune", "report", profile});
  const json& summary = report["summary"];
  EXPECT_EQ(summary["seconds"], 20);
  EXPECT_EQ(summary["thread_seconds"], 10);
  EXPECT_EQ(summary["start_seconds"], 6);
  EXPECT_EQ(summary["wait_seconds"], 3.5);
  EXPECT_NEAR(summary["busy_percent"], 40, 1e-9);
  EXPECT_NEAR(summary["gain_seconds"], 6.501, 1e-9);
  EXPECT_EQ(report["host"][0]["what"], "compile");
  EXPECT_EQ(report["host"][0]["percent"], 60);
  EXPECT_EQ(report["device"][0]["case"], "d 5x13x5");
  EXPECT_EQ(report["left_to_host"][0]["calls"], 1234);

  const std::string text = tool({"xstune", "report", "--profile", profile}).out;
  EXPECT_THAT(text, testing::AllOf(HasSubstr("40.0% of the job"), HasSubstr("too small"), HasSubstr("a [2J\"<b>")));
  EXPECT_EQ(json_of({"xstune", "report", profile, "--rows", "2"})["device"][2]["what"], "7 more");
  json mistyped = json::parse(kProfile);
  mistyped["activities"][2]["activity"] = "wiat";
  EXPECT_THAT(tool({"xstune", "report", home_.write("bad.json", mistyped.dump())}).err,
              HasSubstr("activity 3: there is no activity 'wiat'"));
  EXPECT_EQ(tool({"xstune", "report", file("absent.json")}).status, 2);
  EXPECT_FALSE(std::filesystem::exists(file("absent.json")));
}

TEST_F(JobProfile, XssmmWeightsItsShapesAndItsPeakBoundsTheGain) {
  const std::string profile = home_.write("run.json", kProfile);
  const json measured = json_of({"xssmm", "--profile", profile, "--repeats", "1"});
  ASSERT_EQ(measured["results"].size(), 2U);
  EXPECT_EQ(measured["results"][0]["size"], 200);
  EXPECT_EQ(measured["results"][1]["case"], "mixed-small");
  EXPECT_EQ(measured["weights"][0]["weight_percent"], 75);
  // 6.5e8 flops are 5000 such stacks. The mixed ones have no count of flops, but one of calls.
  const double seconds = 5000e-6 * measured["results"][0]["microseconds"].get<double>() +
                         7e-6 * measured["results"][1]["microseconds"].get<double>();
  EXPECT_NEAR(measured["weighted"]["seconds"], seconds, 1e-9 * seconds);
  EXPECT_THAT(tool({"xssmm", "--profile", profile, "--type", "s"}).err, HasSubstr("has stacks for --type d"));
  EXPECT_THAT(tool({"xssmm", "--profile", profile}, {"LIBXSTREAM_PROFILE=" + profile}).err, HasSubstr("would replace"));

  json here = json::parse(kProfile);
  here["entries"][0]["device"] = measured["device"]["name"];
  const json report = json_of({"xstune", "report", home_.write("here.json", here.dump())});
  EXPECT_NEAR(report["device"][0]["gain_seconds"], 3 - 0.65 / measured["limits"]["peak_gflops"].get<double>(), 1e-9);
  EXPECT_EQ(json_of({"xstune", "report", profile})["device"][0]["gain_seconds"], 3);
}

TEST_F(JobProfile, EveryFamilyIsTunedOrSaysWhyNot) {
  const std::string profile = home_.write("run.json", kProfile);
  testing::internal::CaptureStderr();
  const std::vector<apps::Target> targets = apps::read_targets({}, {profile});
  const std::vector<apps::Target> of_cpus = apps::read_targets({}, {profile}, "cpu");
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_THAT(names_of(targets),
              ElementsAre("smm d 5x13x5", "gemm z medium", "smm d mixed-small", "grid d general", "smm d 2x2x2"));
  EXPECT_DOUBLE_EQ(targets[1].weight / targets[3].weight, 4);
  EXPECT_EQ(of_cpus.size(), 4U);
  for (const char* reason :
       {"h2d (0.500 s): the driver", "kernel (0.499 s): the code", "gemm (0.250 s): it was emulated",
        "gemm (0.250 s): the kernels have no", "grid d general: it has no variant 'cpu'"})
    EXPECT_THAT(said, HasSubstr(reason));
}

// The library wrote this file when its format was version 1.
TEST_F(JobProfile, OfVersionOneOpensWhole) {
  const std::string path = data_file("profile-v1.json");
  const json entries = json::parse(std::ifstream(path))["entries"];
  const apps::JobProfile profile = apps::read_job_profile({path});
  ASSERT_EQ(profile.routines.size(), entries.size());
  double seconds = 0;
  for (const json& entry : entries) {
    const apps::ProfileTotals& totals =
        profile.routines.at({entry["routine"], entry["device"], entry["type"], entry["shape"], entry["variant"]});
    EXPECT_EQ(json({totals.calls, totals.flops, totals.bytes, totals.seconds}),
              json({entry["calls"], entry["flops"], entry["bytes"], entry["seconds"]}));
    seconds += totals.seconds;
  }
  const json summary = json_of({"xstune", "report", path})["summary"];
  EXPECT_NEAR(summary["kernel_seconds"].get<double>() + summary["copy_seconds"].get<double>(), seconds, 1e-12);
  EXPECT_TRUE(summary["inside_seconds"].is_null());
  const std::vector<apps::Target> targets = apps::read_targets({}, {path});
  EXPECT_THAT(names_of(targets), testing::UnorderedElementsAre("smm d 23x23x23", "smm d 5x13x5", "smm d mixed-large",
                                                               "gemm d large", "gemm d medium", "gemm d small"));
  EXPECT_EQ(targets[0].size, 1205);
}

// "SHAPE REPEATS SIZE" for each job.
std::vector<std::string> jobs_for(const std::vector<std::string>& arguments) {
  apps::JobOptions options;
  options.arguments = arguments;
  std::vector<std::string> jobs;
  for (const apps::Job& job : options.read_jobs())
    jobs.push_back(formatted("{} {} {}", describe(job.shape), options.repeats_of(job), options.size_of(job)));
  return jobs;
}

using UpstreamsHabits = ToolTest;

TEST_F(UpstreamsHabits, PositionalArguments) {
  EXPECT_THAT(jobs_for({"2", "500", "13x5x7"}), ElementsAre("13x5x7 2 500"));
  EXPECT_THAT(jobs_for({"0", "0", "13", "0", "7"}), ElementsAre("13x13x7 7 30000"));
  EXPECT_THAT(jobs_for({"13x5x7", "10", "20"}), ElementsAre("13x5x7 7 30000"));
  // 1584 products have 99 C-blocks, and 990 each of A and B: 990 * (91 + 35) * 8 + 1584 * 12 bytes is below 1 MiB. So
  // are 1632 with 1020; 1648 with 1030 are the first above.
  EXPECT_THAT(jobs_for({"3", "1M", "13x5x7"}), ElementsAre("13x5x7 3 1648"));
  EXPECT_THAT(jobs_for({"3", "1k", "1x1x1", "1", "1", "1"}), ElementsAre("1x1x1 3 84"));

  EXPECT_THAT(jobs_for({home_.write("list", "2 3 4\r\n5x6x7\r\n"), "1x2x3"}),
              ElementsAre("2x3x4 7 30000", "5x6x7 7 30000", "1x2x3 7 30000"));
  EXPECT_THAT(
      jobs_for({home_.write("lines", "\xEF\xBB\xBFOur shapes\r\n2;500;13X5X7\r\n\r\n4x4x4 # small\r\n1 9 2 3 4\r\n")}),
      ElementsAre("13x5x7 2 500", "4x4x4 7 30000", "2x3x4 1 9"));

  for (const auto& [arguments, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"2", "5Q", "13x5x7"}, "'5Q' is no size"},
           {{"2", "900G", "1x1x1"}, "more than 16777216"},
           {{"2", "500", "13x5x7", "5x5x5"}, "'5x5x5' is no number"},
           {{"2", "500", "13x5x7", "1", "1", "1", "9"}, "ends before '9'"},
           {{file("absent.txt")}, "absent.txt"},
           {{home_.write("broken", "2 500 13x5x7\n2 500 13x5\n")}, "broken:2:"}}) {
    EXPECT_THAT([&given = arguments] { jobs_for(given); }, testing::ThrowsMessage<UsageError>(HasSubstr(message)));
  }
}

TEST_F(UpstreamsHabits, GatesDecideTheExitStatus) {
  const std::vector<std::string> command = {"xssmm", "1", "200", "5x13x5"};
  const json gates = json_of(command, {"CHECK_DEV=1e-6", "CHECK_H2D=0.000001"})["gates"];
  EXPECT_EQ(gates.size(), 2U);
  for (const std::string gate : {"CHECK_DEV", "CHECK_H2D"}) {
    const Outcome outcome = tool(command, {gate + "=1e9"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("below " + gate));
    EXPECT_EQ(tool(command, {gate + "=fast"}).status, 2);
  }
}

}  // namespace
}  // namespace xs::test

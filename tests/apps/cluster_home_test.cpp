// The homes of clusters: read-only, without file locks, or shared by a job array.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "results/store.hpp"
#include "runtime/batch_job.hpp"
#include "runtime/runtime.hpp"
#include "support/device.hpp"
#include "support/files.hpp"
#include "support/tools.hpp"

namespace xs::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Variables = std::map<std::string, const char*>;

TEST(BatchJobs, EachSchedulersArraysAreKnown) {
  for (const auto& [variables, id, task] : std::vector<std::tuple<Variables, std::string, std::string>>{
           {{{"SLURM_JOB_ID", "93"}, {"SLURM_ARRAY_JOB_ID", "90"}, {"SLURM_ARRAY_TASK_ID", "0"}}, "90", "0"},
           {{{"PBS_JOBID", "90[3].pbs"}, {"PBS_ARRAY_ID", "90[].pbs"}, {"PBS_ARRAY_INDEX", "3"}}, "90", "3"},
           {{{"PBS_JOBID", "90[3].torque"}, {"PBS_ARRAYID", "3"}}, "90", "3"},
           {{{"LSB_JOBID", "90"}, {"LSB_JOBINDEX", "3"}}, "90", "3"},
           {{{"JOB_ID", "90"}, {"SGE_TASK_ID", "3"}}, "90", "3"},
           {{{"SLURM_JOB_ID", "93"}}, "93", ""},
           {{{"LSB_JOBID", "90"}, {"LSB_JOBINDEX", "0"}}, "90", ""},
           {{{"JOB_ID", "90"}, {"SGE_TASK_ID", "undefined"}}, "90", ""},
           {{{"JOB_ID", "90"}}, "", ""},
           {{{"SLURM_JOB_ID", "../x"}, {"SLURM_ARRAY_TASK_ID", "../y"}}, "", ""}}) {
    const BatchJob job =
        read_batch_job([&set = variables](const char* name) { return set.contains(name) ? set.at(name) : nullptr; });
    EXPECT_EQ(std::tie(job.id, job.task), std::tie(id, task));
  }
}

TEST(BatchJobs, AFilesNameGivesHostTagAndRank) {
  for (const auto& [file, host, tag, rank] : std::vector<std::tuple<std::string, std::string, std::string, int>>{
           {"r.node7.3.db", "node7", "", 3},
           {"r.n1.jobs.example.0.db", "n1.jobs.example", "", 0},
           {"r.n1.example.job47_12.1.db", "n1.example", "job47_12", 1},
           {"r.n1.run0123456789abcdef.0.db", "n1", "run0123456789abcdef", 0}}) {
    const TaggedName name = parse_tagged_path(file, "p/r.db").value();
    EXPECT_EQ(std::tie(name.host, name.tag, name.rank), std::tie(host, tag, rank));
  }
  for (const char* file : {"r.db", "r.1.db", "r..1.db", "r.node7.x.db", "rr.node7.1.db", "r.node7.1.db-journal"})
    EXPECT_FALSE(parse_tagged_path(file, "p/r.db")) << file;
}

// As on NFS without a lock daemon, for the calling thread and the programs that it starts.
bool take_locks_away() {
  const auto load = [](std::size_t at) { return sock_filter{BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<__u32>(at)}; };
  const auto skip = [](__u16 test, __u32 value, __u8 if_so, __u8 if_not) {
    return sock_filter{static_cast<__u16>(BPF_JMP | test | BPF_K), if_so, if_not, value};
  };
  std::array code = {load(offsetof(seccomp_data, nr)),
                     skip(BPF_JEQ, SYS_flock, 4, 0),
                     skip(BPF_JEQ, SYS_fcntl, 0, 4),
                     load(offsetof(seccomp_data, args[1])),
                     skip(BPF_JGE, F_GETLK, 0, 2),
                     skip(BPF_JGT, F_SETLKW, 1, 0),
                     sock_filter{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOLCK},
                     sock_filter{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}};
  const sock_fprog program{code.size(), code.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

class ClusterHome : public ToolTest {
 protected:
  // Four at once: each measures one shape and imports parameters for it.
  void run_four(const std::function<std::vector<std::string>(int)>& environment_of) const {
    std::vector<std::jthread> jobs;
    for (int number = 1; number <= 4; ++number) {
      jobs.emplace_back([&, number] {
        const std::string digit = std::to_string(number);
        const std::string parameters = home_.write(
            "given" + digit,
            R"({"format": "libxstream-parameters", "version": 1, "entries": [{"device": "card", "family": "smm", "type": "d", "problem": "1x1x)" +
                digit + R"(", "variant": "portable", "parameters": {}}]})");
        const Outcome measured = tool({"xssmm", "1x1x1", "--size", digit, "--repeats", "1"}, environment_of(number));
        EXPECT_EQ(measured.status, 0) << measured.err;
        EXPECT_EQ(tool({"xstune", "import", parameters}, environment_of(number)).status, 0);
      });
    }
  }

  void expect_all_four() const {
    std::vector<int> sizes;
    const auto document = json_of({"xstune", "results", "--routine", "smm"});
    for (const auto& row : document["measurements"]) sizes.push_back(row["size"]);
    EXPECT_THAT(sizes, testing::UnorderedElementsAre(1, 2, 3, 4));
    EXPECT_EQ(json_of({"xstune", "export", file("all.json")})["summary"]["exported"], 4);
    EXPECT_EQ(tool({"xstune", "report", file("page.html")}).status, 0);
    EXPECT_THAT(read_file(file("page.html")).value_or(""), HasSubstr("<title>1x1x1: "));
  }

  [[nodiscard]] bool is_on_pocl() const { return device().info().platform.starts_with("Portable"); }
};

TEST_F(ClusterHome, TasksOfAnArrayShareNoFileAndLoseNothing) {
  run_four([](int number) {
    return std::vector{"LSB_JOBINDEX=" + std::to_string(number), std::string("LSB_JOBID=90")};
  });
  EXPECT_EQ(tool({"xstune", "merge", file("libxstream/results.db")}, {"LSB_JOBINDEX=1", "LSB_JOBID=90"}).status, 0);
  EXPECT_FALSE(fs::exists(file("libxstream/results.db")));
  EXPECT_EQ(files_of_tasks(file("libxstream/results.db")).size(), 4);
  EXPECT_EQ(files_of_tasks(file("libxstream/params/card.json")).size(), 4);
  expect_all_four();
}

TEST_F(ClusterHome, BatchJobsKeepToTheFilesOfTheirHost) {
  run_four([](int number) { return std::vector{"SLURM_JOB_ID=" + std::to_string(number)}; });
  EXPECT_FALSE(fs::exists(file("libxstream/results.db")));
  EXPECT_THAT(files_of_tasks(file("libxstream/results.db")),
              testing::ElementsAre(file("libxstream/results." + host_name() + ".0.db")));
  expect_all_four();
}

TEST_F(ClusterHome, WithoutLocksAllIsRecordedAndCanBeMerged) {
  bool has_run = false;
  std::jthread([&] {
    if (!(has_run = take_locks_away())) return;
    run_four([](int /*number*/) { return std::vector<std::string>(); });
    expect_all_four();
    const std::vector<std::string> merge = {"xstune", "merge", file("libxstream/results.db"), "--db", file("one.db")};
    EXPECT_EQ(json_of(merge)["summary"]["rows"], 4 * 5);
    EXPECT_EQ(json_of(merge)["summary"]["rows"], 0);
    for (const int winners : {1, 0})
      EXPECT_EQ(json_of({"xstune", "merge", data_file("version-1/results.db")},
                        {"XDG_DATA_HOME=" + file("other")})["summary"]["winners"],
                winners);
  }).join();
  if (!has_run) GTEST_SKIP() << "needs seccomp";
  EXPECT_EQ(files_of_tasks(file("libxstream/results.db")).size(), 3);
  EXPECT_EQ(apps::Store(file("one.db"), apps::Store::Access::read).select("SELECT id FROM runs").size(), 4);
  expect_all_four();
}

TEST_F(ClusterHome, PoclRunsWithAReadOnlyHome) {
  if (is_child()) {
    EXPECT_TRUE(is_on_pocl());
    EXPECT_EQ(std::getenv("POCL_CACHE_DIR"), nullptr);
    return;
  }
  if (!is_on_pocl() || std::getenv("POCL_CACHE_DIR") != nullptr) GTEST_SKIP() << "needs PoCL with its usual folder";
  const std::vector<std::string> read_only = {"XDG_CACHE_HOME=/proc/none", "XDG_DATA_HOME=/proc/none",
                                              "TMPDIR=" + file("")};
  const fs::path spare = file("libxstream-" + std::to_string(::geteuid()));
  EXPECT_EQ(tool({"xsinfo"}, {"TMPDIR=" + file("")}).status, 0);
  EXPECT_FALSE(fs::exists(spare));

  const Outcome outcome = tool({"xssmm", "1x1x1", "--size", "5", "--repeats", "1"}, read_only);

  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(fs::status(spare).permissions(), fs::perms::owner_all);
  rerun(read_only);
  fs::remove_all(spare);
  fs::create_directory(spare);
  fs::permissions(spare, fs::perms::all);
  rerun(read_only);
  EXPECT_TRUE(fs::is_empty(spare));
}

TEST_F(ClusterHome, WithAReadOnlyHomeTheWinnersGoToTheWorkingFolder) {
  // The TMPDIR is one that exists only on the login node.
  const std::vector<std::string> read_only = {"XDG_CACHE_HOME=/proc/none", "XDG_DATA_HOME=/proc/none",
                                              "TMPDIR=/nonexistent"};
  const auto tune_in = [&](const std::string& folder) {
    return run({"env", "-C", folder, program("xstune"), "2x2x2", "--size", "100", "--budget", "1s", "--workers", "1",
                "--db", file("kept.db"), "--save-all"},
               read_only);
  };
  const Outcome refused = tune_in("/proc");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("/proc/libxstream-params cannot be written"));
  EXPECT_TRUE(fs::is_empty(home_.path()));

  const Outcome tuned = tune_in(home_.path());

  const std::string setting = "LIBXSTREAM_PARAMS=" + (fs::canonical(home_.path()) / "libxstream-params").string();
  EXPECT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_THAT(tuned.err, HasSubstr(setting));
  EXPECT_EQ(json_of({"xssmm", "2x2x2", "--size", "5", "--repeats", "1"}, {setting})["results"][0]["parameter_source"],
            "environment");
  EXPECT_EQ(json_of({"xstune", "merge", file("kept.db")})["summary"]["winners"], 1);
}

TEST_F(ClusterHome, XsinfoNamesAMemoryLimit) {
  if (runtime().inventory().devices.size() > 1 || !is_on_pocl()) GTEST_SKIP() << "needs PoCL alone";
  const Outcome outcome = run({"sh", "-c", R"(ulimit -v 102400 && exec "$0")", program("xsinfo")});
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("ulimit -v is 100 MiB"), testing::Not(HasSubstr("Install"))));
}

TEST_F(ClusterHome, NothingIsLeftInTmpdirWithoutPocl) {
  if (!can_hide_drivers()) GTEST_SKIP() << "this loader cannot be kept from its drivers";
  EXPECT_EQ(tool({"xsinfo"}, {kNoDriver, "XDG_CACHE_HOME=/proc/none", "TMPDIR=" + file("")}).status, 3);
  EXPECT_TRUE(fs::is_empty(home_.path()));
}

TEST_F(ClusterHome, XsinfoNamesTheFolderThatPoclCannotUse) {
  if (runtime().inventory().devices.size() > 1 || !is_on_pocl()) GTEST_SKIP() << "needs PoCL alone";
  EXPECT_THAT(tool({"xsinfo"}, {"POCL_CACHE_DIR=/proc/none"}).out,
              testing::AllOf(HasSubstr("cache folder /proc/none"), HasSubstr("Set POCL_CACHE_DIR")));
}

}  // namespace
}  // namespace xs::test

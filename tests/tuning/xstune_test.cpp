// xstune as a user runs it.
#include <csignal>

#include "libxstream_dbcsr.h"
#include "results/store.hpp"
#include "runtime/batch_job.hpp"
#include "support/files.hpp"
#include "support/stacks.hpp"
#include "support/tools.hpp"
#include "tuning/worker_cache.hpp"
#include "xstune/targets.hpp"

namespace xs::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class Xstune : public ToolTest {
 protected:
  [[nodiscard]] apps::Store store() const { return {file("libxstream/results.db"), apps::Store::Access::read}; }
  [[nodiscard]] long worker_caches() const {
    return std::ranges::count_if(std::filesystem::directory_iterator(home_.path()), [](const auto& item) {
      return item.path().filename().string().starts_with("xstune-");
    });
  }
};

void be_a_dbcsr_program() {
  Blocks blocks(ElementType::real8, 80, 1);
  blocks.add_products({5, 13, 5}, 500, 60);
  const DeviceBlocks on(blocks);
  const libxstream::DeviceArray<int> stack(blocks.offsets(1), on.stream);
  ASSERT_EQ(libsmm_acc_process(nullptr, stack.data(), 500, dbcsr_type_real_8, on.a.data(), on.b.data(), on.c.data(), 5,
                               13, 5, 80, 1, on.stream.get(), on.stream.get()),
            0);
  EXPECT_TRUE(blocks.matches(on.result()));
}

TEST_F(Xstune, ProfileThenTuneThenRunUsesTheWinner) {
  if (is_child()) return be_a_dbcsr_program();
  const std::string profiling = "LIBXSTREAM_PROFILE=" + file("run.json");
  EXPECT_THAT(rerun({data_home(), profiling, "LIBXSTREAM_VERBOSE=2"}).err,
              testing::Not(HasSubstr("with tuned parameters")));
  const std::optional<std::string> profile = read_file(file("run.json"));

  const json tuned =
      json_of({"xstune", "--profile", file("run.json"), "--budget", "6s", "--save-all"}, {profiling})["results"].at(0);

  EXPECT_EQ(tuned["case"], "5x13x5");
  EXPECT_EQ(read_file(file("run.json")), profile);
  const std::string own_kernel = "LIBXSTREAM_BACKGROUND_COMPILE=0";  // one short stack does not get it otherwise
  EXPECT_THAT(rerun({data_home(), "LIBXSTREAM_VERBOSE=2", own_kernel}).err,
              HasSubstr("with tuned parameters: " + tuned["parameters"].get<std::string>()));
  EXPECT_THAT(rerun({data_home(), "LIBXSTREAM_VERBOSE=2", "LIBXSTREAM_PARAMS=0", own_kernel}).err,
              HasSubstr("with default parameters"));
  EXPECT_EQ(json_of({"xstune", "results", "--tool", "xstune"})["measurements"].at(0)["size"], 500);
}

// The first compilation takes longer than the time of both.
TEST_F(Xstune, TunesBothKernelsOfAMixedStack) {
  const std::string stack = home_.write("a.stack", "5 5 5 1 1 1\n4 5 9 1 1 30\n36 5 5 1 1 100\n");
  const json results =
      json_of({"xstune", "--stack", stack, "--per-shape", "0.1s", "--workers", "2", "--save-all"})["results"];
  EXPECT_EQ(results.at(0)["case"], "mixed-small");
  EXPECT_EQ(results.at(1)["case"], "mixed-large");
  EXPECT_EQ(json_of({"xssmm", "--stack", stack})["results"][0]["parameter_source"], "tuned");
}

// The shell waits for the first trial, sends the signal, and passes the status on. The budget must outlast the first
// compilation on a busy machine, or the run ends before the signal.
const char* const kSignalAfterATrial = R"(set -m; "$0" 5x5x5 --size 100 --budget 25s & tuner=$!
  until [[ $("$0" results --trials --csv 2>/dev/null | wc -l) -gt 1 ]]; do sleep 0.05; done
  kill -$1 $tuner; wait $tuner)";

TEST_F(Xstune, ResumesAfterAKill) {
  EXPECT_EQ(
      run({"bash", "-c", kSignalAfterATrial, program("xstune"), "KILL"}, {data_home(), "TMPDIR=" + file("")}).status,
      128 + SIGKILL);
  EXPECT_EQ(store().select("PRAGMA integrity_check").at(0), apps::Row{"ok"});
  EXPECT_EQ(worker_caches(), 1);

  const Outcome resumed = tool({"xstune", "5x5x5", "--size", "100", "--budget", "25s"}, {"TMPDIR=" + file("")});

  EXPECT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_THAT(resumed.err, HasSubstr("resuming after"));
  EXPECT_EQ(worker_caches(), 0);
  EXPECT_THAT(store().select("SELECT 1 FROM trials GROUP BY parameters HAVING count(*) > 1"), testing::IsEmpty());
}

// Opening the device would make the workers' cache again, which the next tuner may have removed by then.
TEST_F(Xstune, AWorkerThatStartsAfterItsTunerHasDiedLeavesNothing) {
  const char* const script = R"(exec 3< <(:); wait $!; "$0" --worker 0 "$1")";
  const Outcome outcome = run({"bash", "-c", script, program("xstune"), device().info().name},
                              {"LIBXSTREAM_CACHE=" + file("xstune-removed")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(worker_caches(), 0);
}

TEST_F(Xstune, ARequeuedTaskResumesOnAnotherHost) {
  const std::string task = "SLURM_ARRAY_TASK_ID=3";
  EXPECT_EQ(run({"bash", "-c", kSignalAfterATrial, program("xstune"), "TERM"}, {data_home(), task}).status, 1);
  std::filesystem::rename(files_of_tasks(file("libxstream/results.db")).at(0),
                          file("libxstream/results.far.job_3.0.db"));

  const Outcome resumed = tool({"xstune", "5x5x5", "--size", "100", "--budget", "25s"}, {task});

  EXPECT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_THAT(resumed.err, HasSubstr("resuming after"));
}

TEST_F(Xstune, LeavesARunningTunersFolderAndTheUsersOwnAlone) {
  if (!is_child()) {
    std::filesystem::create_directory(file("xstune-winter"));
    rerun({"TMPDIR=" + file("")});
    EXPECT_EQ(worker_caches(), 1);
    return;
  }
  const apps::WorkerCache first, second;
  EXPECT_TRUE(std::filesystem::exists(first.path()));
}

TEST_F(Xstune, CtrlCSaysHowToGoOn) {
  const Outcome outcome = run({"bash", "-c", kSignalAfterATrial, program("xstune"), "INT"}, {data_home()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the same command resumes"));
}

TEST_F(Xstune, RanksShareTheShapesAndMergeJoinsThem) {
  if (run({"mpirun", "--version"}).out.find("Open MPI") == std::string::npos) GTEST_SKIP() << "needs Open MPI";
  const Outcome outcome = run({"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2", program("xstune"),
                               "2x2x2", "3x3x3", "--size", "100", "--budget", "1s", "--save-all"},
                              {data_home(), "OMPI_MCA_plm_rsh_agent=false"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::vector<std::string> merge = {"xstune", "merge"};
  for (const auto& [rank, shape] : {std::pair{"0", "2x2x2"}, {"1", "3x3x3"}}) {
    merge.push_back(file("libxstream/results." + host_name() + '.' + rank + ".db"));
    EXPECT_THAT(apps::Store(merge.back(), apps::Store::Access::read).select("SELECT problem FROM winners"),
                ElementsAre(apps::Row{shape}));
  }

  EXPECT_EQ(json_of(merge)["summary"]["winners"], 2);
  EXPECT_EQ(json_of(merge)["summary"], json({{"rows", 0}, {"winners", 0}}));
  EXPECT_EQ(store().select("SELECT * FROM winners").size(), 2);
}

TEST_F(Xstune, ExportAndImportCarryParametersToAnotherUser) {
  const json entry = {{"device", "Card <A>"},
                      {"family", "smm"},
                      {"type", "d"},
                      {"problem", "5x13x5"},
                      {"variant", runnable_variants().back()},
                      {"parameters", {{"tile_n", 1}}}};
  const json document = {{"format", "libxstream-parameters"}, {"version", 1}, {"entries", {entry}}};
  EXPECT_EQ(json_of({"xstune", "import", home_.write("theirs.json", document.dump())})["summary"]["imported"], 1);
  EXPECT_EQ(json_of({"xstune", "export", file("any.json"), "--device", "card", "--as", "*"})["summary"]["exported"], 1);

  const json row =
      json_of({"xssmm", "5x13x5", "--size", "10"}, {"LIBXSTREAM_PARAMS=" + file("any.json")})["results"][0];
  EXPECT_EQ(row["parameter_source"], "environment");
  EXPECT_THAT(row["parameters"].get<std::string>(), HasSubstr("tile_n=1"));
}

TEST_F(Xstune, UnreadableParameterFileIsKept) {
  std::filesystem::create_directories(file("libxstream/params"));
  const std::string broken = home_.write("libxstream/params/card.json", "{ my edits");
  const std::string theirs =
      home_.write("theirs.json", R"({"format": "libxstream-parameters", "version": 1, "entries": [
    {"device": "card", "family": "smm", "type": "d", "problem": "1x1x1", "variant": "cpu", "parameters": {}}]})");
  EXPECT_THAT(tool({"xstune", "import", theirs}).err, HasSubstr("card.json:1: not valid JSON"));
  EXPECT_EQ(read_file(broken), "{ my edits");
  EXPECT_EQ(json_of({"xstune", "export", file("out.json")})["summary"]["exported"], 1);
}

TEST_F(Xstune, RefusesBadInputWithStatus2) {
  const std::string cut = home_.write("cut.json", "{\n\"format\": ");
  const std::string newer =
      home_.write("newer.json", R"({"format": "libxstream-profile", "version": 3, "entries": []})");
  const std::string invalid =
      home_.write("invalid.json", R"({"format": "libxstream-parameters", "version": 1, "entries": [
    {"device": "card", "family": "smm", "type": "d", "problem": "1x1x1", "variant": "cpu", "parameters": {"tile_m": 99}}]})");
  for (const auto& [command, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"xstune", "import", invalid}, "entry 1: tile_m cannot be 99"},
           {{"xstune"}, "nothing to tune"},
           {{"xstune", "5x5"}, "'5x5'"},
           {{"xstune", "5x5x5", "--budget", "soon"}, "'soon'"},
           {{"xstune", "5x5x5", "--budget", "s"}, "takes a time"},
           {{"xstune", "--set", "11"}, "from 0 to 10"},
           {{"xstune", "--profile", cut}, "cut.json:2:"},
           {{"xstune", "--profile", newer}, "newer libxstream"},
           {{"xstune", "import", newer}, "libxstream-parameters"},
           {{"xstune", "merge", file("absent.db")}, "absent.db"},
           {{"xstune", "compare", "1", "2"}, "neither a run"}}) {
    const Outcome outcome = tool(command);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

// The profiles are in format version 1, which must stay readable.
TEST_F(Xstune, ProfilesOfSeveralRanksAddUp) {
  const auto profile = [&](const std::string& name, const std::string& entries) {
    return home_.write(
        name, "\xEF\xBB\xBF{\"format\": \"libxstream-profile\", \"version\": 1,\r\n\"entries\": [" + entries + "]}");
  };
  profile("run.node.0.json",
          R"({"routine": "smm", "type": "d", "shape": "5x5x5", "seconds": 2, "stack_size": 100, "c_run_length": 2},
    {"routine": "h2d", "type": "", "shape": "<= 1 MiB", "seconds": 50},
    {"routine": "smm", "type": "z", "shape": "mixed-large", "seconds": 3, "stack_size": 7, "c_run_length": 1})");
  profile("run.node.1.json",
          R"({"routine": "smm", "type": "d", "shape": "5x5x5", "seconds": 4, "stack_size": 400, "c_run_length": 5})");
  const std::vector<apps::Target> targets = apps::read_targets({}, {file("run.json")});
  ASSERT_EQ(targets.size(), 2);
  EXPECT_EQ(targets[0].name(), "d 5x5x5");
  EXPECT_EQ(targets[0].size, 300);
  EXPECT_DOUBLE_EQ(targets[0].c_run_length, 4);
  EXPECT_DOUBLE_EQ(targets[0].weight / targets[1].weight, 2);
}

}  // namespace
}  // namespace xs::test

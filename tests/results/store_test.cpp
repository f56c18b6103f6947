#include "results/store.hpp"

#include <sstream>
#include <thread>

#include "io/text_file.hpp"
#include "results/recorder.hpp"
#include "support/files.hpp"
#include "support/tools.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kHostileName = R"(=Card'); DROP TABLE runs; -- "<script>alert(1)</script>)";

class Results : public test::ToolTest {
 protected:
  // One run that measured 5x5x5 and 6x6x6, with a spread of 1%.
  void record(const std::string& device_name, double first_seconds, double second_seconds) {
    CommonOptions options;
    options.database = database_;
    DeviceInfo device;
    device.name = device_name;
    Recorder recorder(options, device);
    recorder.add(Limits{1e-6, 1e9, 1e10}, ElementType::real8);
    recorder.add({"smm", "d", "5x5x5", 10, "cpu", "", "default", {first_seconds, 0.01, 7}, 1e6, 1e5});
    recorder.add({"smm", "d", "6x6x6", 10, "cpu", "", "default", {second_seconds, 0.01, 7}, 1e6, 1e5});
    EXPECT_EQ(recorder.finish(Exit::done), Exit::done);
  }

  Store open() { return {database_, Store::Access::write}; }

  void expect_refused_untouched(const std::string& message) {
    const std::optional<std::string> before = read_file(database_);
    const test::Outcome measured = tool({"xssmm", "1x1x1", "--size", "5", "--db", database_});
    EXPECT_THAT(measured.out, HasSubstr("1x1x1"));
    EXPECT_THAT(measured.err, HasSubstr(message));
    EXPECT_EQ(measured.status, 2);
    EXPECT_EQ(tool({"xstune", "results", "--db", database_}).status, 2);
    EXPECT_EQ(read_file(database_), before);
  }

  std::string database_ = file("store.db");
};

TEST_F(Results, ToolsRecordUnlessToldNotTo) {
  EXPECT_EQ(tool({"xssmm", "1x1x1", "--size", "5", "--no-record"}).status, 0);
  EXPECT_FALSE(std::filesystem::exists(file("libxstream")));
  const json printed = json_of({"xssmm", "1x1x1", "--size", "5"});
  const json recorded = json_of({"xstune", "results", "--routine", "smm"})["measurements"];
  ASSERT_EQ(recorded.size(), 1);
  EXPECT_EQ(recorded[0]["device"], printed["device"]["name"]);
  EXPECT_EQ(recorded[0]["host"], host_name());
  for (const char* key : {"case", "microseconds", "spread_percent", "repeats", "error", "variant", "parameters"})
    EXPECT_EQ(recorded[0][key], printed["results"][0][key]) << key;
}

TEST_F(Results, UnusableHomeIsNoError) {
  EXPECT_EQ(tool({"xssmm", "1x1x1", "--size", "5"}, {"XDG_DATA_HOME=/proc/none"}).status, 0);
}

TEST_F(Results, NewerFileIsRefusedUntouched) {
  open().execute("PRAGMA user_version = 99");
  expect_refused_untouched("version 99 is from a newer libxstream");
}

TEST_F(Results, ForeignFileIsRefusedUntouched) {
  open().execute("PRAGMA application_id = 0");
  expect_refused_untouched("does not belong to libxstream");
}

TEST_F(Results, CorruptFileIsRefusedUntouched) {
  write_file_atomically(database_, std::string(5000, 'x'));
  expect_refused_untouched("not a database");
}

TEST_F(Results, MigrationKeepsTheRowsOrChangesNothing) {
  record("card", 1, 1);
  std::vector<const char*> steps(schema_steps().begin(), schema_steps().end());
  steps.push_back("ALTER TABLE runs ADD note DEFAULT 'old'; SELECT broken");
  EXPECT_THROW(Store(database_, Store::Access::write, steps), UsageError);
  steps.back() = "ALTER TABLE runs ADD note DEFAULT 'old'";
  EXPECT_THAT(Store(database_, Store::Access::write, steps).select("SELECT device, note FROM runs"),
              ElementsAre(Row{"card", "old"}));
}

TEST_F(Results, ManyWriteAtOnceFromAnEmptyFile) {
  std::vector<std::jthread> writers(8);
  for (auto& writer : writers) writer = std::jthread([this] { record("card", 1, 2); });
  writers.clear();
  EXPECT_THAT(open().select("SELECT count(DISTINCT run), count(*) FROM measurements"), ElementsAre(Row{8L, 40L}));
}

TEST_F(Results, FiltersAndLimit) {
  record("Alpha", 1e-6, 2e-6);
  record("Beta", 3e-6, 4e-6);
  const auto times = [&](std::vector<std::string> filters) {
    filters.insert(filters.begin(), {"xstune", "results", "--db", database_, "--routine", "smm"});
    std::vector<long> list;
    const json document = json_of(filters);
    for (const json& row : document["measurements"]) list.push_back(std::lround(row["microseconds"].get<double>()));
    return list;
  };
  EXPECT_THAT(times({}), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(times({"--device", "alp"}), ElementsAre(2, 1));
  EXPECT_THAT(times({"--shape", "5X5X5"}), ElementsAre(3, 1));
  EXPECT_THAT(times({"--run", "2", "--limit", "1"}), ElementsAre(4));
  EXPECT_THAT(times({"--device", "%"}), ElementsAre());
}

TEST_F(Results, CompareMarksNoise) {
  record("Alpha", 1.00, 2);
  record("Beta", 1.02, 1);
  for (const auto& [a, b] : {std::pair{"1", "2"}, {"alpha", "beta"}}) {
    const json cases = json_of({"xstune", "compare", a, b, "--db", database_})["cases"];
    ASSERT_EQ(cases.size(), 2);
    EXPECT_EQ(cases[0]["verdict"], "within noise");
    EXPECT_EQ(cases[1]["verdict"], "B is faster");
    EXPECT_EQ(cases[1]["speedup"], 2);
  }
}

TEST_F(Results, DeviceNameStaysTextEverywhere) {
  record(kHostileName, 1e-3, 1e-3);
  EXPECT_EQ(json_of({"xstune", "results", "--db", database_, "--device", kHostileName})["measurements"].at(0)["device"],
            kHostileName);
  EXPECT_THAT(tool({"xstune", "results", "--db", database_, "--csv"}).out,
              HasSubstr(R"(,"'=Card'); DROP TABLE runs; -- ""<script>alert(1)</script>")"));
  ASSERT_EQ(tool({"xstune", "report", file("page.html"), "--db", database_}).status, 0);
  const std::string page = read_file(file("page.html")).value_or("");
  EXPECT_THAT(page, HasSubstr("&#60;script&#62;"));
  EXPECT_THAT(page, HasSubstr("<title>5x5x5: 1.0 GFLOP/s</title>"));
  EXPECT_THAT(page, testing::AllOf(Not(HasSubstr("<script")), Not(HasSubstr("http"))));
}

TEST_F(Results, ReportDoesNotReplaceADatabase) {
  record("card", 1, 1);
  EXPECT_EQ(tool({"xstune", "report", database_}).status, 2);
  EXPECT_EQ(open().select("SELECT * FROM runs").size(), 1);
}

TEST_F(Results, MergeTakesWhatASourceHasGainedSince) {
  record("Alpha", 1, 1);
  Store joined(file("joined.db"), Store::Access::write);
  const auto merge = [&] {
    Store source = open();
    return joined.merge(source);
  };
  EXPECT_EQ(merge(), 6);
  record("Beta", 2, 2);
  EXPECT_EQ(merge(), 6);
  EXPECT_EQ(merge(), 0);
  EXPECT_THAT(
      joined.select("SELECT device, seconds FROM measurements JOIN runs ON runs.id = run WHERE problem = '5x5x5'"),
      ElementsAre(Row{"Alpha", 1.0}, Row{"Beta", 2.0}));
}

TEST_F(Results, FilesOfRanksAreReadWithTheStoreInTheOrderOfTime) {
  const std::string named = database_;
  for (const auto& [name, device] :
       {std::pair{"store.b.0.db", "first"}, {"store.db", "second"}, {"store.a.0.db", "third"}}) {
    database_ = file(name);
    record(device, 1, 1);
    open().execute("UPDATE runs SET host = substr(?, 7, 1)", {name});
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  std::ignore = home_.write("store.c.0.db", "broken");
  const test::Outcome outcome = tool({"xstune", "results", "--db", named, "--shape", "5x5x5", "--json"});
  std::vector<std::pair<int, std::string>> runs;
  const json document = json::parse(outcome.out);
  for (const json& row : document["measurements"]) runs.emplace_back(row["run"], row["device"]);
  EXPECT_THAT(runs, ElementsAre(testing::Pair(3, "third"), testing::Pair(2, "second"), testing::Pair(1, "first")));
  EXPECT_THAT(outcome.err, HasSubstr("store.c.0.db: file is not a database; the file is skipped"));
}

TEST_F(Results, AUsersOwnDatabaseIsNoRanks) {
  const std::string named = database_, host = host_name();
  for (const std::string& name : {std::string("v0.1"), "v0." + host + ".0", "v0." + host + ".job7_1.0"}) {
    database_ = file("store." + name + ".db");
    record("other", 1, 1);
  }
  EXPECT_EQ(tool({"xstune", "results", "--db", named}).status, 2);
  EXPECT_EQ(tool({"xstune", "merge", named}).status, 2);
  database_ = file("store." + host + ".1.db");
  record("ours", 1, 1);

  const json runs = json_of({"xstune", "results", "--runs", "--db", named}, {"TMPDIR=/nonexistent"})["runs"];

  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0]["device"], "ours");
  EXPECT_EQ(json_of({"xstune", "merge", named})["summary"]["rows"], 6);
}

TEST_F(Results, RunsOfOtherHostsThatATaskMergedStayIn) {
  record("far", 1, 1);
  open().execute("UPDATE runs SET host = 'elsewhere'");
  EXPECT_EQ(tool({"xstune", "merge", database_}, {"LSB_JOBINDEX=1", "LSB_JOBID=90"}).status, 0);
  EXPECT_EQ(json_of({"xstune", "results", "--runs"})["runs"].at(0)["device"], "far");
}

TEST_F(Results, LongListingsAreWholeInEveryFormat) {
  record("card", 1, 1);
  open().execute(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500) INSERT INTO trials "
      "SELECT NULL, 1, i, 'smm', 'd', '5x5x5', 'cpu', '', 'ok', 1, '', i FROM n");
  std::vector<std::string> command = {"xstune", "results", "--trials", "--all", "--db", database_};
  EXPECT_EQ(json_of(command)["trials"].size(), 2500);
  EXPECT_EQ(std::ranges::count(tool(command).out, '\n'), 2500 + 3);  // a header for each thousand
  command.emplace_back("--csv");
  EXPECT_EQ(std::ranges::count(tool(command).out, '\n'), 2500 + 1);
}

TEST_F(Results, HelpListsTheCommandsAndAMisplacedOneIsRefused) {
  EXPECT_THAT(tool({"xstune", "--help"}).out, testing::ContainsRegex("compare +Compare two runs"));
  const test::Outcome outcome = tool({"xstune", "--db", database_, "results"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("'results' is a command"));
}

TEST_F(Results, SnapshotShowsTheLastCommitAndLeavesTheWriterAlone) {
  record("card", 1, 1);
  Store writer(database_, Store::Access::unshared);
  writer.execute("PRAGMA cache_size = 1");  // so that the file changes before the commit
  writer.in_transaction([&] {
    writer.execute("UPDATE runs SET device = 'changed', command = zeroblob(1000000)");
    writer.execute("UPDATE measurements SET parameters = zeroblob(100000)");
    ASSERT_GT(std::filesystem::file_size(database_), 1000000);
    EXPECT_THAT(Snapshot(database_).open().select("SELECT device FROM runs"), ElementsAre(Row{"card"}));
  });
  EXPECT_THAT(open().select("SELECT device FROM runs"), ElementsAre(Row{"changed"}));
  EXPECT_THAT(open().select("PRAGMA integrity_check"), ElementsAre(Row{"ok"}));
}

// The file was written by release 0.1.0, and must open whole in every later one.
TEST_F(Results, StoreOfVersion1Opens) {
  std::filesystem::copy_file(test::data_file("results-v1.db"), database_);
  const json measured =
      json_of({"xstune", "results", "--db", database_, "--tool", "xssmm", "--routine", "smm"})["measurements"];
  EXPECT_EQ(measured.at(0)["case"], "5x5x5");
  EXPECT_EQ(json_of({"xstune", "results", "--db", database_, "--trials"})["trials"].at(0)["case"], "2x2x2");
  // Its winner is the default, which is kept as a row and not installed.
  EXPECT_EQ(json_of({"xstune", "merge", database_})["summary"]["winners"], 0);
  EXPECT_THAT(Store(file("libxstream/results.db"), Store::Access::read).select("SELECT problem, gain FROM winners"),
              ElementsAre(Row{"2x2x2", 1.0}));
}

// All four tools of commit dc9abfc wrote these files, and its `xstune results --csv` the lists.
TEST_F(Results, AllThatVersion1HasWrittenOpensWholeAndIsMigratedOnlyByAWriter) {
  const std::string original = read_file(test::data_file("version-1/results.db")).value();
  write_file_atomically(database_, original);
  const auto expect_whole = [&] {
    for (const std::string table : {"measurements", "runs", "trials"}) {
      std::istringstream before(read_text(test::data_file("version-1/" + table + ".csv.gz")));
      std::istringstream now(tool({"xstune", "results", table == "measurements" ? "--all" : "--" + table, "--csv",
                                   "--host", "node1", "--db", database_})
                                 .out);
      std::string expected, found;
      while (std::getline(before, expected) && std::getline(now, found))
        EXPECT_THAT(found, testing::StartsWith(expected + ','));
      EXPECT_TRUE(before.eof() && !std::getline(now, found)) << table;
    }
  };

  expect_whole();
  EXPECT_EQ(
      json_of({"xstune", "compare", "1", "2", "--max-slowdown", "1000%", "--db", database_})["summary"]["compared"], 2);
  EXPECT_EQ(tool({"xstune", "report", file("page.html"), "--db", database_}).status, 0);
  EXPECT_EQ(read_file(database_), original);
  record("card", 1, 1);
  open().execute("UPDATE runs SET host = 'new' WHERE device = 'card'");
  EXPECT_THAT(open().select("PRAGMA user_version"), ElementsAre(Row{static_cast<long>(schema_steps().size())}));
  expect_whole();

  const std::string parameters = read_file(test::data_file("version-1/parameters.json")).value();
  std::filesystem::create_directories(file("libxstream/params"));
  write_file_atomically(file("libxstream/params/old.json"), parameters);
  EXPECT_EQ(tool({"xstune", "export", file("again.json")}).err, "");
  EXPECT_EQ(read_file(file("again.json")), parameters);
  EXPECT_EQ(tool({"xstune", "import", file("again.json"), "--dry-run"}).status, 0);
}

}  // namespace
}  // namespace xs::apps

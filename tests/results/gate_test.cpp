// xstune compare, results and report, on runs with made-up times.
#include <random>

#include "results/noise.hpp"
#include "results/store.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/tools.hpp"

namespace xs::apps {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double kWrong = -1;

struct Where {
  std::string host = "node1";
  long index = 0;
  std::string device = "Card";
  std::string uuid{};  // if the card is not the first in its slot
};

class Gate : public test::ToolTest {
 protected:
  // One run, a day after the last, with the cases 1x1x1, 2x2x2 and so on. A time of 0 leaves its case out.
  long record(const std::string& label, const std::vector<double>& microseconds, const Where& on = {}) {
    ++runs_;
    const std::string bus = formatted("0000:{:02x}:00.0", 0x3b + on.index),
                      uuid = on.uuid.empty() ? formatted("{}-{}", on.host, on.index) : on.uuid;
    const long run = store_.start_run({std::to_string(runs_),
                                       job_.empty() ? "xssmm" : "xstune",
                                       "",
                                       command_,
                                       job_,
                                       on.host,
                                       on.device,
                                       "",
                                       "",
                                       formatted("2026-01-{:02}T12:00:00.000Z", runs_),
                                       label,
                                       {on.index, bus, uuid}});
    for (int side = 0; const double time : microseconds) {
      Measurement m{"smm", "d",       formatted("{0}x{0}x{0}", ++side),  10,  "cpu",
                    "",    "default", {1e-6 * std::abs(time), 0.002, 7}, 1e6, 1e5};
      m.is_right = time != kWrong;
      if (time != 0) store_.add(run, m);
    }
    if (!dies_) store_.finish_run(run, "2026-02-01T00:00:00.000Z");
    return run;
  }

  // A tuning of 1x1x1 whose default takes twice the time of its winner.
  void tune(double microseconds, bool is_saved, const Where& on) {
    job_ = "tuning";
    const long run = record("", {2 * microseconds}, on);
    job_.clear();
    store_.add(run, Measurement{"smm", "d", "1x1x1", 10, "cpu", "", "tuned", {1e-6 * microseconds, 0.002, 7}});
    store_.add(run, WinnerRow{"smm", "d", "1x1x1", "cpu", "", 1e-6 * microseconds, {}, 1, "", 2, is_saved});
  }

  [[nodiscard]] test::Outcome xstune(std::vector<std::string> words) const {
    words.insert(words.begin(), "xstune");
    words.insert(words.end(), {"--db", file("store.db")});
    return tool(words);
  }

  // The exit status, and then each row.
  [[nodiscard]] std::vector<std::string> compared(std::vector<std::string> words) const {
    words.insert(words.begin(), {"compare", "--json"});
    const test::Outcome outcome = xstune(words);
    if (outcome.status == 2) return {outcome.err};
    std::vector<std::string> rows = {std::to_string(outcome.status)};
    const json document = json::parse(outcome.out);
    for (const json& row : document["cases"])
      rows.push_back(row.value("device", "") + ' ' + row.value("case", "") + ' ' + row.value("verdict", ""));
    return rows;
  }

  [[nodiscard]] std::string page() const {
    EXPECT_EQ(xstune({"report", file("page.html")}).status, 0);
    return read_file(file("page.html")).value_or("");
  }

  static std::string part(const std::string& text, const std::string& from, const std::string& to) {
    const std::size_t first = text.find(from);
    return text.substr(first, text.find(to, first) - first);
  }

  Store store_{file("store.db"), Store::Access::write};
  int runs_ = 0;
  // Of the runs that are recorded next.
  std::string command_, job_;
  bool dies_ = false;
};

TEST_F(Gate, ListsWrongAndMissingCasesFirstAndFailsForEach) {
  record("", {10, 10, 10});
  record("", {10, 10, kWrong});
  record("", {10, 0, 10});
  record("", {10, 10, 5, 10});
  record("", {0, 0, 0, 0, 10});
  EXPECT_THAT(compared({"1", "2"}),
              ElementsAre("1", "node1:0 3x3x3 wrong in B", HasSubstr("noise"), HasSubstr("noise")));
  EXPECT_THAT(compared({"2", "1"}),
              ElementsAre("1", "node1:0 3x3x3 wrong in A", HasSubstr("noise"), HasSubstr("noise")));
  EXPECT_THAT(compared({"1", "3"}),
              ElementsAre("1", "node1:0 2x2x2 missing in B", HasSubstr("noise"), HasSubstr("noise")));
  EXPECT_THAT(compared({"1", "4"}), ElementsAre("0", HasSubstr("noise"), HasSubstr("noise"), HasSubstr("B is faster"),
                                                HasSubstr("only in B")));
  record("", {});
  for (const auto& [a, b] : {std::pair{"1", "5"}, {"6", "5"}, {"5", "last"}, {"1", "1"}}) {
    const test::Outcome outcome = xstune({"compare", a, b});
    EXPECT_EQ(outcome.status, 1) << a << b;
    EXPECT_THAT(outcome.err, HasSubstr("nothing to compare"));
  }
}

TEST_F(Gate, ASlowdownFailsOnlyBeyondBothTheLimitAndTheNoise) {
  for (const double time : {10.0, 10.01, 9.99, 10.02}) record("steady", {time}), record("slower", {1.08 * time});
  for (const double time : {9.0, 10.0, 10.6, 11.0}) record("noisy", {time}), record("noisy, slower", {1.08 * time});
  EXPECT_THAT(compared({"steady", "slower"}), ElementsAre("1", HasSubstr("B is slower")));
  EXPECT_THAT(compared({"steady", "slower", "--max-slowdown", "9%"}), ElementsAre("0", HasSubstr("B is slower")));
  EXPECT_THAT(compared({"noisy", "noisy, slower"}), ElementsAre("0", HasSubstr("within noise")));
  EXPECT_THAT(xstune({"compare", "noisy", "noisy, slower"}).err, HasSubstr("more runs"));
  for (const double time : {1.0, 5.0, 25.0}) record("wild", {time}), record("wild, slower", {8 * time});
  EXPECT_THAT(compared({"wild", "wild, slower"}), ElementsAre("1", HasSubstr("B is slower")));
  // Steady rounds do not vouch for another process.
  EXPECT_THAT(compared({"1", "2"}), ElementsAre("0", HasSubstr("within noise")));
  for (const char* bad : {"0.05", "-1%", "fast", "%"})
    EXPECT_THAT(compared({"1", "2", std::string("--max-slowdown=") + bad}), ElementsAre(HasSubstr("such as 5%")));
}

// Nine runs against three, as in the manual's nightly job. Now and then a run is badly disturbed.
TEST(Noise, TellsASlowdownOf20PercentFromTheScatterOfProcesses) {
  std::mt19937 random(1);
  const auto runs = [&](std::size_t count, double factor, bool is_disturbed) {
    std::vector<Timing> all(count);
    for (Timing& run : all) run = {factor * std::lognormal_distribution(0.0, 0.03)(random), 0.002, 7};
    if (is_disturbed) all.front().seconds *= 3;
    return all;
  };
  const auto fails = [](const Change& change) { return change.is_slower() && change.slowdown() > 0.1; };
  int false_alarms = 0, misses = 0;
  for (int night = 0; night < 2000; ++night) {
    const std::vector<Timing> baseline = runs(9, 1, night % 2 == 0);
    false_alarms += fails(change_between(baseline, runs(3, 1, night % 7 == 0))) ? 1 : 0;
    misses += fails(change_between(baseline, runs(3, 1.2, night % 7 == 0))) ? 0 : 1;
  }
  EXPECT_LE(false_alarms, 2);
  EXPECT_LE(misses, 100);
}

TEST_F(Gate, SidesAreNumbersLabelsLastHostsOrDevices) {
  record("old", {40}, {"node1", 0});
  record("node2", {10}, {"node1", 0});
  record("2", {20}, {"node1", 1});
  record("new", {80}, {"node2", 0, "Other"});
  const auto time_of = [&](const std::string& name) {
    const json cases = json::parse(xstune({"compare", "run:1", name, "--json"}).out)["cases"];
    return std::lround(cases.back()["b_microseconds"].get<double>());
  };
  for (const auto& [name, time] : {std::pair{"3", 20},
                                   {"last", 80},
                                   {"new", 80},
                                   {"label:2", 20},
                                   {"run:2", 10},
                                   {"host:NODE2", 80},
                                   {"label:node2", 10},
                                   {"node1:1", 20},
                                   {"00000000:3C:00.0", 20},
                                   {"GPU-node2-0", 80},
                                   {"oth", 80}})
    EXPECT_EQ(time_of(name), time) << name;
  EXPECT_THAT(compared({"node1:0", "node1:1"}), ElementsAre("1", "node1:1 1x1x1 B is slower"));
  EXPECT_THAT(compared({"1", "2"}), ElementsAre(HasSubstr("write run:2 or label:2")));
  EXPECT_THAT(compared({"1", "node2"}), ElementsAre(HasSubstr("write label:node2 or host:node2")));
  EXPECT_THAT(compared({"1", "r"}), ElementsAre(HasSubstr("fits both")));
  EXPECT_THAT(compared({"1", "absent"}), ElementsAre(HasSubstr("neither")));
  EXPECT_THAT(compared({"1", "label:"}), ElementsAre(HasSubstr("empty")));
}

TEST_F(Gate, EachDeviceIsJudgedOnItsOwnAndALostOneIsMissing) {
  record("baseline", {10}, {"node1", 0}), record("baseline", {20}, {"node1", 1});
  record("same", {10}, {"node1", 0}), record("same", {20}, {"node1", 1});
  record("slow", {15}, {"node1", 0}), record("slow", {20}, {"node1", 1});
  record("lost", {10}, {"node1", 0});
  EXPECT_THAT(compared({"baseline", "same"}), ElementsAre("0", HasSubstr("noise"), HasSubstr("noise")));
  EXPECT_THAT(compared({"baseline", "slow"}), ElementsAre("1", "node1:0 1x1x1 B is slower", HasSubstr("noise")));
  EXPECT_THAT(compared({"baseline", "lost"}), ElementsAre("1", "node1:1 1x1x1 missing in B", HasSubstr("noise")));
  record("", {10}, {"good", 0}), record("", {10}, {"good", 1});
  record("", {10}, {"new", 0}), record("", {80}, {"new", 1});
  EXPECT_EQ(compared({"good", "last"}), compared({"good", "new"}));
  EXPECT_THAT(compared({"good", "new"}), ElementsAre("1", "new:1 1x1x1 B is slower", "new:0 1x1x1 within noise"));
}

TEST_F(Gate, ADeviceThatDiedOrLeftNoRunIsMissing) {
  command_ = "xssmm --device all";
  for (const char* host : {"good", "node1"}) record("base", {10}, {host, 0}), record("base", {10}, {host, 1});
  const auto misses = ElementsAre("1", "node1:1 1x1x1 missing in B", HasSubstr("noise"));
  record("new", {10}, {"node1", 0});
  EXPECT_THAT(compared({"base", "last"}), misses);
  dies_ = true;
  record("new", {}, {"node1", 1});
  for (const char* b : {"last", "new", "node1"}) EXPECT_THAT(compared({"base", b}), misses) << b;
  dies_ = false;
  record("", {10}, {"node1", 0}), record("", {10}, {"node1", 1});
  EXPECT_THAT(compared({"good", "node1"}), ElementsAre("0", HasSubstr("noise"), HasSubstr("noise")));
}

TEST_F(Gate, AHostStandsOnlyForTheCardsThatItStillHas) {
  command_ = "xssmm --device=ALL";
  for (const char* host : {"good", "node1"}) record("", {10}, {host, 0}), record("", {10}, {host, 1});
  record("", {10}, {"node1", 0});
  const auto misses = ElementsAre("1", "node1:1 1x1x1 missing in B", HasSubstr("noise"));
  EXPECT_THAT(compared({"good", "node1"}), misses);
  EXPECT_THAT(compared({"node1", "last"}), misses);
  EXPECT_THAT(compared({"good", "node1:1"}), ElementsAre(HasSubstr("no longer among the devices")));

  command_ = "xssmm --device 1";
  record("", {kWrong}, {"node1", 1});
  EXPECT_THAT(compared({"good", "node1"}), ElementsAre("1", "node1:1 1x1x1 wrong in B", HasSubstr("noise")));
  record("", {10}, {"node1", 1, "Card", "spare"});
  EXPECT_THAT(compared({"good", "node1"}), ElementsAre("0", HasSubstr("noise"), HasSubstr("noise")));
  EXPECT_THAT(compared({"good", "node1:1"}), ElementsAre("0", HasSubstr("noise")));
  EXPECT_THAT(compared({"good", "GPU-node1-1"}), ElementsAre("1", HasSubstr("wrong in B")));
}

TEST_F(Gate, OnlyASavedWinnerStandsForAHostOrDevice) {
  record("", {10}, {"good"}), record("", {80});
  tune(5, false, {});
  for (const char* b : {"node1", "node1:0"})
    EXPECT_THAT(compared({"good", b}), ElementsAre("1", HasSubstr("B is slower"))) << b;
  EXPECT_THAT(compared({"good", "last"}), ElementsAre("0", HasSubstr("B is faster")));
  tune(10, true, {});
  EXPECT_THAT(compared({"good", "node1"}), ElementsAre("0", HasSubstr("within noise")));
}

TEST_F(Gate, AHostIsHeldAgainstABaselineThatRanOnIt) {
  record("base", {10, 10});
  EXPECT_THAT(xstune({"compare", "base", "node1"}).err, HasSubstr("nothing to compare"));
  record("", {80});
  for (const char* a : {"base", "1"})
    EXPECT_THAT(compared({a, "node1"}), ElementsAre("1", "node1:0 1x1x1 B is slower", "node1:0 2x2x2 only in B"));
  // Among its like, a node that was always slow is not held against its own past.
  record("", {80}), record("", {10}, {"good"});
  EXPECT_THAT(compared({"Card", "node1"}), ElementsAre("1", HasSubstr("B is slower"), HasSubstr("only in B")));
}

TEST_F(Gate, CasesOfOneNameInARunAreEachJudged) {
  for (const double first : {10, 80})
    store_.add(record("", {first}), Measurement{"smm", "d", "1x1x1", 10, "cpu", "", "default", {1e-5, 0.002, 7}, 1e6});
  EXPECT_THAT(compared({"1", "2"}), ElementsAre("1", HasSubstr("B is slower"), HasSubstr("within noise")));
  EXPECT_THAT(page(), AllOf(HasSubstr("slow: +700% time"), HasSubstr("1x1x1 / #2")));
}

TEST_F(Gate, EachWorkloadOfAShapeIsACaseOfItsOwn) {
  const auto measure = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"xssmm", "--db", file("store.db")});
    EXPECT_EQ(json_of(words)["results"].back()["case"], "1x1x1");
  };
  measure({home_.write("shapes.txt", "1 32 1x1x1\n1 32 1x1x1 4 5 6\n"), "1x1x1", "--size", "32", "--repeats", "1"});
  measure({"1x1x1", "--size", "32", "--repeats", "1", "--locality", "scattered"});

  const json listed = json::parse(xstune({"results", "--shape", "1X1X1", "--json"}).out)["measurements"];
  const json cases = json::parse(xstune({"compare", "1", "2", "--json"}).out)["cases"];

  std::vector<std::string> rows;
  for (const json& row : listed) rows.push_back(row.value("case", "") + ' ' + row["workload"].dump());
  EXPECT_THAT(rows,
              ElementsAre(R"(1x1x1 "scattered")", "1x1x1 null", R"(1x1x1 "scattered 4 5 6")", R"(1x1x1 "scattered")"));
  ASSERT_EQ(cases.size(), 3);
  for (const json& row : cases) EXPECT_EQ(row["verdict"] == "missing in B", row["workload"] != "scattered") << row;
}

TEST_F(Gate, ResultsAreFilteredByDeviceHostLabelAndDate) {
  record("a", {1}, {"node1", 1, "H100"}), record("b", {1}, {"node10"}), record("b", {1}, {"node1", 0, "H100"});
  const auto runs = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"results", "--json"});
    const json document = json::parse(xstune(words).out);
    std::vector<int> numbers;
    for (const json& row : document["measurements"]) numbers.push_back(row["run"]);
    return numbers;
  };
  EXPECT_THAT(runs({"--host", "NODE1"}), ElementsAre(3, 1));
  for (const char* device : {"1", "NODE1:1", "3c:00.0", "GPU-node1-1"})
    EXPECT_THAT(runs({"--device", device}), ElementsAre(1)) << device;
  EXPECT_THAT(runs({"--device", "0"}), ElementsAre(3, 2));
  EXPECT_THAT(runs({"--device", "100"}), ElementsAre(3, 1));
  EXPECT_THAT(runs({"--device", "node1:2"}), ElementsAre());
  EXPECT_THAT(runs({"--label", "b"}), ElementsAre(3, 2));
  EXPECT_THAT(runs({"--since", "2026-01-02", "--until", "2026-01-02"}), ElementsAre(2));
  EXPECT_THAT(runs({"--since", "2026-01-02T11:30-01:00"}), ElementsAre(3));
  EXPECT_THAT(xstune({"results", "--since", "02/01/2026"}).err, HasSubstr("takes a date"));
}

TEST_F(Gate, LabelsAndNamesStayTextInSqlCsvAndTheReport) {
  const std::string text = R"(=1'); DROP TABLE runs; -- "><script>alert(1)</script>{})";
  record("before", {10, 10}, {text, 0, text});
  record(text, {20, kWrong}, {text, 0, text});
  record(text, {20}, {"other", 0, text});
  EXPECT_EQ(
      json::parse(xstune({"results", "--runs", "--json", "--label", text, "--host", text}).out)["runs"].at(0)["label"],
      text);
  EXPECT_THAT(compared({"before", "label:" + text}), testing::Contains(text + ":0 2x2x2 wrong in B"));
  EXPECT_THAT(xstune({"results", "--runs", "--csv", "--run", "3"}).out,
              testing::EndsWith(R"(,"'=1'); DROP TABLE runs; -- ""><script>alert(1)</script>{}")"
                                "\n"));
  EXPECT_THAT(page(), AllOf(HasSubstr("12:00, =1&#39;); DROP TABLE runs; -- &#34;&#62;&#60;script&#62;"),
                            Not(HasSubstr("<script"))));
}

TEST_F(Gate, TheReportHasFailedChecksFirstAndMarksOutliersAndRegressions) {
  record("", {10, kWrong, 10}, {"node1", 0});
  record("", {10, 10, 15}, {"node1", 0});
  record("", {10.1, 10, 15}, {"node1", 1});
  record("", {9.9, kWrong, 15}, {"node2", 0});
  record("", {13, 10, 15}, {"node2", 1});
  record("", {99, 99, 99}, {"node3", 0, "Unlike"});

  const std::string html = page();

  EXPECT_THAT(part(html, "<h2", "<h2 id=\"devices"),
              testing::ContainsRegex("Failed checks.*node2:0.*2x2x2.*still failing.*node1:0.*has passed since"));
  const std::string devices = part(html, "<h2 id=\"devices", "<h2 id=\"history");
  EXPECT_THAT(devices, AllOf(HasSubstr("<b>1 of 5</b>"), testing::ContainsRegex("Case</th><th [^>]*>node2:1<"),
                             HasSubstr("76.9 GFLOP/s<small>slow: +30% time")));
  EXPECT_EQ(devices.find("slow: "), devices.rfind("slow: "));
  const std::string history = part(html, "<h2 id=\"history", "<h2 id=\"device1");
  EXPECT_THAT(history, testing::ContainsRegex("3x3x3.*slow: \\+50% time.*1x1x1"));
  EXPECT_EQ(history.find("slow: "), history.rfind("slow: "));
}

TEST_F(Gate, SearchCurvesShowOnlyConfirmedGains) {
  const long run = record("", {});
  for (const auto& [problem, gain] : {std::pair{"1x1x1", 1.0}, {"2x2x2", 1.25}}) {
    for (const auto& [parameters, seconds] : {std::pair{"x=1", 10.0}, {"x=2", 1.0}, {"x=3", 7.0}})
      store_.add(run, TrialRow{"smm", "d", problem, "cpu", parameters, "ok", seconds, "", 11 - seconds});
    store_.add(run, WinnerRow{"smm", "d", problem, "cpu", gain > 1 ? "x=3" : "x=1", 10 / gain, 10, 1, "", gain});
  }
  // The lucky trial would take the axis to 900%.
  EXPECT_THAT(part(page(), "Progress of the search", "</svg>"),
              AllOf(HasSubstr("1x1x1: none"), HasSubstr("2x2x2: +25%"), HasSubstr(">25<"), Not(HasSubstr("00<"))));
}

}  // namespace
}  // namespace xs::apps

#include "xstune/campaign.hpp"

#include "select/parameter_file.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::apps {
namespace {

using testing::ElementsAre;

class Campaigns : public testing::Test {
 protected:
  void tune(const std::vector<Target>& targets, double budget) {
    // A first trial also compiles the first-use check's launch, which a busy machine must have time for.
    const double time_limit = 8;
    Workers workers({test::program_folder() / "unit_tests", "--worker", std::to_string(runtime().active_index()),
                     test::device().info().name},
                    2, time_limit);
    workers.ready_count();
    CommonOptions options;
    options.database = folder_.path() / "results.db";
    const CampaignPlan plan{targets, budget, now_in_seconds(), folder_.path() / "params"};
    Recorder recorder(options, test::device().info(), plan.job(test::device().info()));
    Section results;
    EXPECT_TRUE(Campaign(plan, test::device().info(), workers, recorder).run(results));
    recorder.finish(Exit::done);
  }

  std::vector<std::string> column(const std::string& sql) {
    std::vector<std::string> texts;
    for (const Row& row : Store(folder_.path() / "results.db", Store::Access::read).select(sql))
      texts.push_back(text_of({"", "", row[0]}));
    return texts;
  }

  std::string winner() { return describe(read_parameter_folder(folder_.path() / "params").at(0).parameters); }

  test::TemporaryFolder folder_;
};

TEST_F(Campaigns, HangCrashAndWrongResultAreLoggedAndTheSearchGoesOn) {
  tune({{"toy", "d", "faulty"}}, 600);
  EXPECT_EQ(winner(), "x=4 y=3 z=2");
  EXPECT_THAT(column("SELECT status || ' ' || substr(parameters, 1, 7) FROM trials WHERE seconds IS NULL ORDER BY 1"),
              ElementsAre("crashed x=1 y=2", "failed x=2 y=2", "failed x=3 y=2", "timeout x=2 y=1", "wrong x=3 y=1"));
  EXPECT_THAT(column("SELECT count(*) > 0 FROM trials WHERE status = 'dropped'"), ElementsAre("1"));
}

TEST_F(Campaigns, LuckyTimingsDoNotBeatTheIncumbent) {
  tune({{"toy", "d", "noisy"}}, 600);
  EXPECT_THAT(column("SELECT substr(parameters, 1, 3) FROM trials ORDER BY seconds LIMIT 1"), ElementsAre("x=5"));
  EXPECT_THAT(column("SELECT parameters FROM winners"), ElementsAre("x=1 y=1 z=1"));
  EXPECT_THAT(read_parameter_folder(folder_.path() / "params"), testing::IsEmpty());
}

TEST_F(Campaigns, BudgetEndsTheSearchAndFollowsTheWeights) {
  tune({{.family = "toy", .type = "d", .problem = "slow", .weight = 3},
        {.family = "toy", .type = "s", .problem = "slow", .weight = 1}},
       6);
  const std::vector<std::string> programs =
      column("SELECT count(DISTINCT substr(parameters, 1, 7)) FROM trials GROUP BY type ORDER BY type");
  EXPECT_LT(std::stoi(programs.at(0)), 36);
  EXPECT_GE(std::stoi(programs.at(0)), programs.size() > 1 ? std::stoi(programs[1]) : 0);
}

TEST_F(Campaigns, InterruptedRunIsResumedAndAFinishedOneIsNot) {
  const std::vector<Target> targets = {{"toy", "d", "plain"}, {"toy", "s", "plain"}};
  tune(targets, 600);
  const std::vector<std::string> complete = column("SELECT count(*) FROM trials");
  {
    Store store(folder_.path() / "results.db", Store::Access::write);
    store.execute("DELETE FROM trials WHERE type = 's' AND id > (SELECT min(id) + 8 FROM trials WHERE type = 's')");
    store.execute("DELETE FROM winners WHERE type = 's'");
    store.execute("UPDATE runs SET finished_at = NULL");
  }

  tune(targets, 600);
  EXPECT_THAT(column("SELECT DISTINCT type FROM trials WHERE run = 2"), ElementsAre("s"));
  EXPECT_THAT(column("SELECT 1 FROM trials GROUP BY type, parameters HAVING count(*) > 1"), testing::IsEmpty());
  EXPECT_THAT(column("SELECT parameters FROM winners WHERE run = 2"), ElementsAre("x=4 y=3 z=2"));

  tune(targets, 600);
  EXPECT_EQ(column("SELECT count(*) FROM trials WHERE run = 3"), complete);
}

TEST(Search, StartsFromIncumbentDefaultAndNeighbours) {
  const Target target{"toy", "s", "plain"};
  SearchSpace space = tuning_of(target).search_space(test::device().info(), target);
  space.incumbent = {{"x", 6}, {"y", 6}, {"z", 3}};
  space.neighbours = {{{"x", 2}, {"y", 5}, {"z", 2}}};
  const std::vector<Search::Program> programs = Search(space).next(3);
  EXPECT_EQ(programs.at(0).front(), space.incumbent);
  EXPECT_EQ(programs.at(1).front(), space.defaults);
  EXPECT_EQ(programs.at(2).front(), space.neighbours[0]);
  EXPECT_EQ(programs.at(2).size(), 3);
}

}  // namespace
}  // namespace xs::apps

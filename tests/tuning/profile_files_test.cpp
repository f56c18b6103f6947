#include "io/profile_files.hpp"

#include "support/tools.hpp"

namespace xs::test {
namespace {

using nlohmann::json;
using testing::UnorderedElementsAre;

class ProfileFiles : public ToolTest {
 protected:
  void save(const std::string& name, int seconds_ago, json document = json::object()) const {
    document.update({{"format", "libxstream-profile"}, {"version", 1}, {"entries", json::array()}});
    std::filesystem::last_write_time(home_.write(name, document.dump()),
                                     std::chrono::file_clock::now() - std::chrono::seconds(seconds_ago));
  }

  [[nodiscard]] std::vector<std::string> taken() const {
    std::vector<std::string> names;
    for (const auto& path : apps::profiles_of_latest_job(file("run.json"))) names.push_back(path.filename());
    return names;
  }
};

TEST_F(ProfileFiles, TheNewerOfASerialRunAndRanksIsRead) {
  save("run.json", 30);
  save("run.a.0.json", 20);
  save("run.a.1.json", 21);
  EXPECT_THAT(taken(), UnorderedElementsAre("run.a.0.json", "run.a.1.json"));
  EXPECT_THAT(tool({"xstune", "--profile", file("run.json")}).err,
              testing::HasSubstr("earlier jobs: " + file("run.json")));
  save("run.json", 10);
  EXPECT_THAT(taken(), UnorderedElementsAre("run.json"));
}

TEST_F(ProfileFiles, AUsersOwnFileIsNoRanks) {
  save("run.json", 30, {{"host", "n1.example"}});
  save("run.old.1.json", 20, {{"host", "n1.example"}});
  save("run.old.n1.example.0.json", 20, {{"host", "n1.example"}});
  EXPECT_THAT(taken(), UnorderedElementsAre("run.json"));
  save("run.n1.example.0.json", 25, {{"host", "n1.example"}});
  EXPECT_THAT(taken(), UnorderedElementsAre("run.n1.example.0.json"));
}

TEST_F(ProfileFiles, RanksOfEarlierJobsAreLeftOut) {
  const json ours = {{"ranks", 8}, {"job", "5"}, {"launch", "1"}};
  const auto but = [&](const char* key, const json& value) {
    json changed = ours;
    changed[key] = value;
    return changed;
  };
  save("run.a.0.json", 0, ours);
  save("run.b.1.json", 5, ours);
  save("run.c.1.json", 9, ours);
  save("run.b.2.json", 86400, ours);
  save("run.b.3.json", 5, but("ranks", 16));
  save("run.b.4.json", 5, but("job", "4"));
  save("run.b.5.json", 5, but("launch", "0"));
  save("run.b.6.json", 0, but("saved_at", 1e9));
  EXPECT_THAT(taken(), UnorderedElementsAre("run.a.0.json", "run.b.1.json"));
}

TEST_F(ProfileFiles, ARankThatEndedEarlyStaysIn) {
  const auto now = static_cast<double>(std::time(nullptr));
  save("run.a.0.json", 0, {{"started_at", now - 7200}, {"saved_at", now}});
  save("run.a.1.json", 3600);
  EXPECT_THAT(taken(), UnorderedElementsAre("run.a.0.json", "run.a.1.json"));
}

TEST_F(ProfileFiles, TasksOfOneArrayAddUpHoweverFarApart) {
  save("run.a.job9_1.0.json", 86400, {{"job", "9"}, {"task", "1"}});
  save("run.a.job9_2.0.json", 0, {{"job", "9"}, {"task", "2"}});
  save("run.a.job8_3.0.json", 5, {{"job", "8"}, {"task", "3"}});
  EXPECT_THAT(taken(), UnorderedElementsAre("run.a.job9_1.0.json", "run.a.job9_2.0.json"));
}

}  // namespace
}  // namespace xs::test

// Managing parameters, with the toy family: its times are made up, and x=4 y=3 z=2 is the fastest.
#include "io/shapes.hpp"
#include "select/parameter_file.hpp"
#include "support/files.hpp"
#include "support/tools.hpp"
#include "support/usage_error.hpp"

namespace xs::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Parameters kBest = {{"x", 4}, {"y", 3}, {"z", 2}}, kDefault = {{"x", 1}, {"y", 1}, {"z", 1}};

class ManagedParameters : public ToolTest {
 protected:
  // `root` is "" for the user, or a site.
  void put(const std::string& root, const Parameters& parameters, const std::string& time = "2026-01-01",
           const std::string& type = "d") {
    const fs::path folder = fs::path(file(root)) / "libxstream/params";
    fs::create_directories(folder);
    write_file_atomically(folder / (type + ".json"),
                          parameters_as_json({{device_name(), "toy", type, "plain", "interleaved", parameters, time}}));
  }

  [[nodiscard]] json xstune(std::vector<std::string> words, const std::string& setting = "LIBXSTREAM_PARAMS=") const {
    words.insert(words.begin(), {"unit_tests", "xstune"});
    return json_of(words, {"XDG_DATA_DIRS=relative:" + file("near") + "/:" + file("far"), setting});
  }

  // Time for the incumbent, the fallback and the default, and little else.
  [[nodiscard]] std::string tune(std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"toy", "--per-shape", "1ms", "--workers", "1"});
    return xstune(words)["results"].at(0)["outcome"];
  }

  [[nodiscard]] std::string in_use(const std::string& setting = "LIBXSTREAM_PARAMS=") const {
    const json entry = xstune({"params", "plain", "--type", "d"}, setting)["entries"].at(0);
    return entry.value("source", "") + ' ' + entry.value("parameters", "");
  }

  [[nodiscard]] ParameterEntries own() const { return read_parameter_folder(file("libxstream/params")); }
  [[nodiscard]] const std::string& device_name() const {
    static const std::string name = xstune({"params", "plain"})["device"]["name"];
    return name;
  }
};

TEST_F(ManagedParameters, SitesRankInTheirOrderAndBelowTheUserWhateverTheirDate) {
  EXPECT_EQ(in_use(), "default x=1 y=1 z=1");
  put("far", {{"x", 2}}, "2030-01-01");
  EXPECT_EQ(in_use(), "site x=2 y=1 z=1");
  put("near", {{"x", 3}}, "2029-01-01");
  EXPECT_EQ(in_use(), "site x=3 y=1 z=1");
  put("", {{"x", 4}});
  EXPECT_EQ(in_use(), "tuned x=4 y=1 z=1");
  EXPECT_EQ(in_use("LIBXSTREAM_PARAMS=" + file("far/libxstream/params")), "environment x=2 y=1 z=1");
  EXPECT_EQ(in_use("LIBXSTREAM_PARAMS=0"), "default x=1 y=1 z=1");

  put("far", {{"x", 99}});
  const json all = xstune({"params", "--family", "toy", "--all"})["entries"];
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[0]["hides"], "site");
  EXPECT_EQ(all[1]["status"], "hidden");
  EXPECT_EQ(all[1]["file"], file("near/libxstream/params/d.json"));
  EXPECT_THAT(all[2].value("status", ""), HasSubstr("invalid: x cannot be 99"));
}

TEST_F(ManagedParameters, AWinnerWithoutGainIsNeitherSavedNorInstalledByAMerge) {
  put("near", kBest);
  EXPECT_EQ(tune(), "no gain");
  EXPECT_EQ(xstune({"merge", file("libxstream/results.db"), "--db", file("copy.db")})["summary"]["winners"], 0);
  EXPECT_THAT(own(), IsEmpty());
  EXPECT_EQ(tune({"--save-all"}), "saved");
  EXPECT_EQ(in_use(), "tuned x=4 y=3 z=2");
}

TEST_F(ManagedParameters, TuningRemovesASavedDefaultThatHidesABetterSet) {
  put("", kDefault);
  put("near", kBest);
  EXPECT_EQ(tune(), "yours is removed");
  EXPECT_EQ(in_use(), "site x=4 y=3 z=2");
}

TEST_F(ManagedParameters, ATuningCanBeTriedWithoutInstallingIt) {
  put("near", {{"x", 1}, {"y", 6}, {"z", 1}});  // slower than the default
  EXPECT_EQ(tune({"--dry-run"}), "would be saved");
  EXPECT_EQ(tune({"--to", file("trial")}), "saved");
  EXPECT_EQ(xstune({"merge", file("libxstream/results.db")})["summary"]["winners"], 0);
  EXPECT_THAT(own(), IsEmpty());
  EXPECT_THAT(in_use("LIBXSTREAM_PARAMS=" + file("trial")), HasSubstr("environment"));
  EXPECT_EQ(tune(), "saved");
  EXPECT_THAT(in_use(), HasSubstr("tuned"));
}

TEST_F(ManagedParameters, AMergeCanBeTriedWithoutWritingAnything) {
  const std::string source = data_file("version-1/results.db");
  const json tried = json_of({"xstune", "merge", source, "--dry-run"});
  EXPECT_TRUE(fs::is_empty(home_.path()));
  EXPECT_EQ(tried["entries"].size(), tried["summary"]["winners"]);
  EXPECT_EQ(json_of({"xstune", "merge", source, "--no-install"})["summary"],
            json({{"rows", tried["summary"]["rows"]}, {"winners", 0}}));
  EXPECT_THAT(own(), IsEmpty());
  EXPECT_EQ(json_of({"xstune", "merge", source})["summary"]["winners"], tried["summary"]["winners"]);
  EXPECT_THAT(own(), testing::Not(IsEmpty()));
  EXPECT_EQ(json_of({"xstune", "merge", source, "--dry-run"})["summary"], json({{"rows", 0}, {"winners", 0}}));
}

TEST_F(ManagedParameters, ResetRemovesOnlyWhatIsNamedAndCanBeUndone) {
  put("", kBest), put("", kBest, "2026-01-01", "s"), put("near", {{"x", 3}});
  EXPECT_EQ(xstune({"reset", "--dry-run"})["summary"]["removed"], 2);
  EXPECT_EQ(xstune({"reset", "5x5x5"})["summary"]["removed"], 0);
  const json summary = xstune({"reset", "plain", "--type", "d"})["summary"];
  EXPECT_EQ(own().size(), 1);
  EXPECT_EQ(in_use(), "site x=3 y=1 z=1");
  EXPECT_EQ(xstune({"import", summary["copy"], "--dry-run"})["summary"]["imported"], 1);
  EXPECT_EQ(own().size(), 1);
  EXPECT_EQ(xstune({"import", summary["copy"]})["summary"]["imported"], 1);
  EXPECT_EQ(in_use(), "tuned x=4 y=3 z=2");
}

TEST_F(ManagedParameters, ADevicesNumberIsNoPartOfAName) {
  put("", kBest);
  write_file_atomically(file("libxstream/params/other.json"),
                        parameters_as_json({{"Card 100", "toy", "d", "plain", "interleaved", kBest, "2026-01-01"}}));
  const std::string index = xstune({"params", "plain"})["device"]["index"].dump();
  EXPECT_EQ(xstune({"export", file("out.json"), "--device", index})["summary"]["exported"], 1);
  EXPECT_EQ(tool({"xstune", "reset", "--device", "99"}).status, 2);
  EXPECT_EQ(xstune({"reset", "--device", index})["summary"]["removed"], 1);
  EXPECT_EQ(own().at(0).device, "Card 100");
  EXPECT_EQ(xstune({"reset", "--device", "100"})["summary"]["removed"], 1);
}

TEST_F(ManagedParameters, AnInvalidEntryDoesNotKeepTheOthersFromComingBack) {
  put("", kBest), put("", {{"x", 99}}, "2026-01-01", "s");
  EXPECT_EQ(xstune({"export", file("out.json")})["summary"]["exported"], 1);
  const json summary = xstune({"reset"})["summary"];
  EXPECT_THAT(own(), IsEmpty());
  EXPECT_EQ(read_parameters(summary.value("invalid_copy", "")).at(0).type, "s");
  EXPECT_EQ(xstune({"import", summary["copy"]})["summary"]["imported"], 1);
  EXPECT_EQ(in_use(), "tuned x=4 y=3 z=2");
}

TEST_F(ManagedParameters, ShapesComeFromBlockSizesAndFromDbcsrsFiles) {
  using apps::Shape;
  EXPECT_EQ(apps::shapes_of_blocks("5,13; 5"), apps::expand_triplets("5 13"));
  EXPECT_EQ(apps::shapes_of_blocks("5,13,23").size(), 27);
  EXPECT_THROW(apps::shapes_of_blocks("5,set0"), UsageError);
  const auto read = [&](const std::string& text) { return apps::read_shapes(home_.write("parameters_X.json", text)); };
  EXPECT_THAT(read("\xEF\xBB\xBF[\r\n"
                   R"({"m": 4, "n": 5, "k": 6, "tile_m": 1, "algorithm": "small"}, {"K": 1, "N": 2.0, "M": 3},
    {"m": 4, "n": 5, "k": 6}])"),
              ElementsAre(Shape{4, 5, 6}, Shape{3, 2, 1}));
  for (const auto& [text, message] :
       {std::pair{R"([{"m": 1, "n": 1, "k": 1}, {"m": 1, "n": 1}])", R"(entry 2: "k" is missing)"},
        {R"([{"m": 1.5, "n": 1, "k": 1}])", "whole number"},
        {R"({"entries": []})", "expected a list"},
        {R"([{"m": 0, "n": 1, "k": 1}])", "0x1x1"},
        {"[\n{\"m\": 1,\n", "parameters_X.json:3"}})
    EXPECT_THAT(std::bind_front(read, text), testing::ThrowsMessage<UsageError>(HasSubstr(message)));
}

}  // namespace
}  // namespace xs::test

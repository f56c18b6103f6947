#include "cases/registry.hpp"
#include "runtime/program/embedded_files.hpp"
#include "smm/stacks.hpp"
#include "smm/variants.hpp"
#include "support/tools.hpp"
#include "support/usage_error.hpp"

namespace xs::smm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

DeviceInfo hopper() {
  DeviceInfo info;
  info.name = "H100";
  info.nvidia_sm = 90;
  info.compute_units = 132;
  info.largest_group = 1024;
  info.has_fp64 = info.has_int64_atomics = true;
  return info;
}

ParameterEntry entry(const char* device, const char* problem, int group, const char* variant = "tensor") {
  return {device, "smm", "d", problem, variant, {{"group", group}}, "", "mine.json"};
}

// "origin:group" of each candidate.
std::vector<std::string> order(const std::vector<ParameterSource>& sources, Shape shape = {23, 23, 23},
                               const char* forced = "") {
  std::vector<std::string> names;
  for (const Choice& choice :
       candidates_for<smm::Stacks>(hopper(), {ElementType::real8, StackKind::uniform, shape}, forced, &sources)) {
    if (choice.origin != "default")
      names.push_back(choice.origin + ':' + std::to_string(choice.parameters.at("group")));
  }
  return names;
}

TEST(Candidates, SourcesThenNameThenArchitecture) {
  EXPECT_THAT(
      order({{"environment", {entry("*", "23x23x23", 128)}},
             {"tuned",
              {entry("A100", "23x23x23", 1024), entry("sm_90", "23x23x23", 256), entry("H100", "23x23x23", 384)}},
             {"built-in", {entry("sm_80", "23x23x23", 1024), entry("sm_90", "23x23x23", 768)}}}),
      ElementsAre("environment:128", "tuned:384", "tuned:256", "built-in:768"));
}

TEST(Candidates, InvalidEntryIsSkippedWithAWarning) {
  testing::internal::CaptureStderr();
  EXPECT_THAT(order({{"tuned",
                      {entry("H100", "23x23x23", 100), entry("H100", "23x23x23", 128, "gone"),
                       entry("H100", "23x23x23", 256)}}}),
              ElementsAre("tuned:256"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(HasSubstr("mine.json: the entry for d 23x23x23 is skipped: group cannot be 100"),
                             HasSubstr("no variant 'gone'")));
}

TEST(Candidates, EntryOfAnotherVariantAppliesOnlyWhereThatIsForced) {
  const std::vector<ParameterSource> sources = {
      {"tuned", {entry("H100", "23x23x23", 64, "portable"), entry("H100", "23x23x23", 256)}}};
  EXPECT_THAT(order(sources), ElementsAre("tuned:256"));
  EXPECT_THAT(order(sources, {23, 23, 23}, "portable"), ElementsAre("tuned:64"));
}

TEST(Candidates, NearestTunedShapeServesOnlyOneThatIsAlike) {
  const std::vector<ParameterSource> sources = {
      {"tuned", {entry("H100", "24x24x24", 128), entry("H100", "23x23x23", 256)}}};
  EXPECT_THAT(order(sources, {22, 23, 22}), ElementsAre("tuned (23x23x23):256"));
  EXPECT_THAT(order(sources, {25, 23, 23}), ElementsAre());
}

TEST(Candidates, NearestTunedShapeMayHaveMoreOrFewerDigits) {
  const auto tuned = [](const char* problem) {
    return std::vector<ParameterSource>{{"tuned", {entry("H100", problem, 128)}}};
  };
  EXPECT_THAT(order(tuned("9x23x23"), {10, 23, 23}), ElementsAre("tuned (9x23x23):128"));
  EXPECT_THAT(order(tuned("10x23x23"), {9, 23, 23}), ElementsAre("tuned (10x23x23):128"));
  EXPECT_THAT(order(tuned("12x23x23"), {10, 23, 23}), ElementsAre("tuned (12x23x23):128"));
  EXPECT_THAT(order(tuned("13x23x23"), {10, 23, 23}), ElementsAre());
}

TEST(ParameterSources, FindOnlyWhatIsAskedForWithTheLatestFirst) {
  ParameterSource source("tuned", {entry("*", "5x5x50", 1),
                                   entry("*", "5x5x5", 2),
                                   entry("H100", "5x5x5", 3),
                                   entry("*", "50x5x5", 4),
                                   {"*", "smm", "s", "5x5x5", "tensor", {{"group", 5}}}});
  source.add({"*", "smm", "d", "5x5x5", "tensor", {{"group", 6}}, "2026-01-01T00:00:00.000Z"});
  const auto groups = [](const ParameterSource::Found& found) {
    std::vector<int> all;
    for (const ParameterEntry* one : found) all.push_back(one->parameters.at("group"));
    return all;
  };
  EXPECT_THAT(groups(source.find(hopper(), "smm", "d", "5x5x5")), ElementsAre(6, 3, 2));
  EXPECT_THAT(groups(source.find_by_start(hopper(), "smm", "d", {"5x"})), ElementsAre(6, 3, 1, 2));
  EXPECT_THAT(groups(source.find_by_start(hopper(), "smm", "d")), ElementsAre(6, 3, 1, 2, 4));
}

TEST(ParameterFiles, ShippedEntriesAreValid) {
  int count = 0;
  for (const ParameterEntry& shipped : parse_parameters("sm_90.json", embedded_files().at("params/sm_90.json"))) {
    EXPECT_EQ(apps::validate_entry(shipped), "") << shipped.family << ' ' << shipped.problem;
    if (shipped.family != "smm") continue;
    const Problem problem = parse_problem(parse_type(shipped.type).value(), shipped.problem).value();
    EXPECT_EQ(violation(smm::kTensorVariant.space(hopper(), problem), shipped.parameters), "") << shipped.problem;
    count += shipped.device == "sm_90" && shipped.variant == "tensor" ? 1 : 0;
  }
  EXPECT_GE(count, 201);
}

// In format version 1, which must stay readable.
TEST(ParameterFiles, ReadAsPeopleEditThem) {
  const ParameterEntries entries = parse_parameters("a.json",
                                                    "\xEF\xBB\xBF// mine\r\n"
                                                    R"({"format": "libxstream-parameters", "version": 1, "entries": [
    {"device": "=\"x\"", "family": "smm", "type": "D", "problem": "5X5X5", "variant": "CPU", "parameters": {"Depth": 2.0}}]})");
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0].key(), ParameterEntry({"=\"x\"", "smm", "d", "5x5x5", "cpu", {}}).key());
  EXPECT_EQ(xs::describe(parse_parameters("b.json", parameters_as_json(entries)).at(0).parameters), "depth=2");
}

TEST(ParameterFiles, FaultsAreLocated) {
  const auto read = [](const std::string& version, const std::string& entries) {
    return [=] {
      parse_parameters("a.json", R"({"format": "libxstream-parameters", "version": )" + version + ",\n\"entries\": [" +
                                     entries + "]}");
    };
  };
  EXPECT_THAT(read("1", "\n{oops"), ThrowsMessage<UsageError>(HasSubstr("a.json:3: not valid JSON")));
  EXPECT_THAT(read("1", "{}"), ThrowsMessage<UsageError>(HasSubstr("a.json: entry 1: \"device\"")));
  EXPECT_THAT(read("2", ""), ThrowsMessage<UsageError>(HasSubstr("version 2 is from a newer")));
}

using UpstreamSetting = test::ToolTest;

TEST_F(UpstreamSetting, AFileGetsOneNoticeWithTheCommandThatTunesItsShapes) {
  const std::string file =
      home_.write("tune.csv", "DEVICE;TYPEID;M;N;K;S;GFLOPS;BS\r\nCard;3;5;13;5;30000;900.5;12\r\n");
  const test::Outcome outcome =
      tool({"xssmm", "5x13x5", "5x13x5", "--size", "50"}, {"OPENCL_LIBSMM_SMM_PARAMS=" + file});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("xstune --shapes " + file));
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1);
}

}  // namespace
}  // namespace xs::smm

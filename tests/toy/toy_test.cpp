// What the toy family gets from its one line in the registry.
#include "toy/toy.hpp"

#include "support/device.hpp"
#include "support/tools.hpp"

namespace xs::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

// With a tool's name in front, the tests' program is that tool, but with the toy in its registry.
class ToyFamily : public ToolTest {
 protected:
  static json document(const json& parameters) {
    const json entry = {{"device", "*"},      {"family", "toy"},          {"type", "d"},
                        {"problem", "plain"}, {"variant", "interleaved"}, {"parameters", parameters}};
    return {{"format", "libxstream-parameters"}, {"version", 1}, {"entries", {entry}}};
  }

  static std::vector<std::string> verdicts(const json& report) {
    std::vector<std::string> rows;
    for (const json& row : report["checks"])
      rows.push_back(joined({row["family"], row["variant"], row["type"], row["result"]}, " "));
    return rows;
  }

  // What a program of this user runs.
  [[nodiscard]] std::string choice_in_a_new_process() const { return rerun({data_home()}).out; }
  static void print_choice() {
    const Choice choice = device().state<Selector<Toy>>().get({})->choice;
    std::printf("%s %s\n", choice.origin.c_str(), describe(choice.parameters).c_str());
  }
};

TEST_F(ToyFamily, IsListed) {
  const json listed = json_of({"unit_tests", "xsinfo"})["devices"][runtime().active_index()];
  EXPECT_EQ(listed["toy_variants"], "interleaved (used), linear");
  EXPECT_THAT(tool({"unit_tests", "xsinfo", "--help"}).out, HasSubstr("interleaved"));
  EXPECT_THAT(tool({"unit_tests", "xstune", "--help"}).out, HasSubstr("Tune the toy"));
  EXPECT_THAT(tool({"unit_tests", "xstune", "toy", "--help"}).out, HasSubstr("interleaved, linear"));
}

TEST_F(ToyFamily, IsCheckedByTheSelfTest) {
  EXPECT_THAT(verdicts(json_of({"unit_tests", "xsinfo", "--check", "--family", "toy"})),
              ElementsAre("toy interleaved s ok", "toy interleaved d ok", "toy linear s ok", "toy linear d ok"));
  EXPECT_THAT(verdicts(json_of({"unit_tests", "xsinfo", "--check", "--variant", "linear"})),
              ElementsAre("toy linear s ok", "toy linear d ok"));
}

TEST_F(ToyFamily, AWrongVariantFailsTheSelfTestAlthoughTheLibraryFallsBack) {
  if (is_child()) {
    EXPECT_EQ(device().state<Selector<Toy>>().get({})->choice.variant, "linear");
    return;
  }
  EXPECT_THAT(rerun({"XS_TOY_MISCOMPILED=1"}).err, HasSubstr("toy d plain (interleaved) failed its first-use check"));
  const Outcome outcome =
      tool({"unit_tests", "xsinfo", "--check", "--family", "toy", "--json"}, {"XS_TOY_MISCOMPILED=1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(verdicts(json::parse(outcome.out)),
              ElementsAre(HasSubstr("interleaved s FAILED"), HasSubstr("interleaved d FAILED"), "toy linear s ok",
                          "toy linear d ok"));
}

TEST_F(ToyFamily, IsTuned) {
  if (is_child()) return print_choice();
  const json row = json_of({"unit_tests", "xstune", "toy", "--exhaustive", "--workers", "1"})["results"].at(0);
  EXPECT_EQ(row["variant"], "interleaved");
  EXPECT_THAT(choice_in_a_new_process(), HasSubstr("tuned x=4 y=3 z=2"));
  EXPECT_EQ(tool({"unit_tests", "xstune", "toy", "fancy"}).status, 2);
  EXPECT_THAT(tool({"unit_tests", "xstune", "toy", "--variant", "cpu"}).err, HasSubstr("interleaved, linear"));
}

TEST_F(ToyFamily, IsImported) {
  if (is_child()) return print_choice();
  const auto import = [&](const json& parameters) {
    return tool({"unit_tests", "xstune", "import", home_.write("theirs.json", document(parameters).dump())});
  };
  EXPECT_THAT(import({{"x", 7}}).err, HasSubstr("x cannot be 7"));
  EXPECT_EQ(import({{"x", 5}}).status, 0);
  EXPECT_THAT(choice_in_a_new_process(), HasSubstr("tuned x=5 y=1 z=1"));
}

}  // namespace
}  // namespace xs::test

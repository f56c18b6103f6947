#include "support/json.hpp"

#include <gmock/gmock.h>

#include <ctime>

#include "support/usage_error.hpp"

namespace xs::test {
namespace {

Json parse_entries(const std::string& entries) {
  return parse_document("a.json", R"({"format": "f", "version": 1, "entries": [)" + entries + "]}", "f", 1);
}

TEST(Json, DeepNestingIsRefusedButNotInStringsOrComments) {
  const std::string brackets(2000, '[');
  EXPECT_THAT([&] { parse_entries(brackets); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("a.json: its brackets are nested too deeply")));
  EXPECT_EQ(parse_entries('"' + brackets + "\" /*" + brackets + "*/")["entries"][0], brackets);
}

TEST(Json, TimeGrowsLinearlyWithTheEntries) {
  const auto cpu_time_for = [](std::size_t count) {
    std::string entries = R"({"m": 1})";
    for (std::size_t done = 1; done < count; ++done) entries += R"(, {"m": 1})";
    const std::clock_t start = std::clock();
    EXPECT_EQ(parse_entries(entries)["entries"].size(), count);
    return std::clock() - start;
  };
  // Linear time gives a factor of 20, and quadratic time up to 400.
  EXPECT_LT(cpu_time_for(100000), 100 * cpu_time_for(5000));
}

}  // namespace
}  // namespace xs::test

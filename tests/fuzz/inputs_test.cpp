#include <gtest/gtest.h>

#include "fuzz/parsers.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

TEST(FuzzInputs, SeedsAreAcceptedAndFindingsAreRefused) {
  for (const auto& [name, parser] : parsers()) {
    int count = 0;
    for (const auto& file : std::filesystem::directory_iterator(data_file("fuzz/" + name))) {
      EXPECT_EQ(parser(read_file(file.path()).value()), file.path().filename().string().starts_with("good"))
          << file.path();
      ++count;
    }
    EXPECT_GT(count, 0) << name;
  }
}

}  // namespace
}  // namespace xs::test

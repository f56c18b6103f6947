#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace xs::test {

// Runs the tools as a user with a home of their own.
class ToolTest : public testing::Test {
 protected:
  [[nodiscard]] std::string data_home() const { return "XDG_DATA_HOME=" + home_.path().string(); }
  [[nodiscard]] std::string file(const std::string& name) const { return home_.path() / name; }
  static std::string program(const std::string& name) { return program_folder() / name; }

  [[nodiscard]] Outcome tool(std::vector<std::string> command, std::vector<std::string> environment = {}) const {
    command.front() = program(command.front());
    environment.insert(environment.begin(), data_home());
    return run(command, environment);
  }

  [[nodiscard]] nlohmann::json json_of(std::vector<std::string> command,
                                       const std::vector<std::string>& environment = {}) const {
    command.emplace_back("--json");
    const Outcome outcome = tool(command, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  TemporaryFolder home_;
};

}  // namespace xs::test

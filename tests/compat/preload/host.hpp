// libxstream_blas.so in a host of plug-ins, over mocks of BLAS that print their names. See client.c.
#pragma once

#include <sstream>

#include "support/files.hpp"
#include "support/tools.hpp"

namespace xs::test {

class HostOfPlugIns : public ToolTest {
 protected:
  [[nodiscard]] Outcome attempt(const std::string& commands, const std::vector<std::string>& environment) const {
    std::vector<std::string> words = {mocks_ / client_};
    std::istringstream stream(commands);
    for (std::string word; stream >> word;) words.push_back(word);
    return run(words, environment);
  }

  [[nodiscard]] Outcome client(const std::string& commands, const std::vector<std::string>& environment) const {
    Outcome outcome = attempt(commands, environment);
    EXPECT_EQ(outcome.status, 0) << client_ << ' ' << commands << '\n' << outcome.out << outcome.err;
    return outcome;
  }

  // The dynamic loader is the reference.
  void expect_as_without_us(const std::string& commands, const std::string& reached) const {
    EXPECT_EQ(client(commands, {}).out, reached) << commands;
    const Outcome outcome = client(commands, {preload()});
    EXPECT_EQ(outcome.out, reached) << commands;
    EXPECT_EQ(outcome.err, "");
  }

  [[nodiscard]] Outcome offloading(const std::string& commands) const {
    return client(commands, {preload(), "LIBXSTREAM_BLAS_MIN=0"});
  }

  [[nodiscard]] std::string preload() const { return "LD_PRELOAD=" + (lib_ / "libxstream_blas.so.0").string(); }

  void copy_mocks() {
    std::filesystem::copy(mocks_, home_.path());
    mocks_ = std::filesystem::canonical(home_.path());
  }

  std::filesystem::path lib_ = program_folder().parent_path() / "lib";
  std::filesystem::path mocks_ = program_folder().parent_path() / "tests/preload";
  std::string client_ = "preload_client";
};

}  // namespace xs::test

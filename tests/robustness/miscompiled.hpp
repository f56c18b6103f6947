// For tests that plant a wrong kernel, and see the first-use check catch it.
#pragma once

#include <gmock/gmock.h>

#include "robustness/faulty_driver.hpp"
#include "support/process.hpp"

namespace xs::test {

// Runs `job` in a process without cached verdicts, where the next `programs` that hold `from` get `to` in its place.
// Returns what that process has printed on stderr, and nothing inside it.
inline std::optional<std::string> with_miscompiled(const std::string& from, const std::string& to, int programs,
                                                   const std::function<void()>& job,
                                                   std::vector<std::string> environment = {}) {
  environment.emplace_back("LIBXSTREAM_CACHE=0");
  if (!is_child()) return rerun(environment).err;
  driver().miscompile(from, to, programs);
  job();
  EXPECT_LT(driver().miscompilations_left(), programs) << "no program holds " << from;
  return std::nullopt;
}

// The job is right, because the next choice has taken over from the one that `label` begins.
inline void expect_takeover(const std::string& label, const std::string& from, const std::string& to,
                            const std::function<void()>& job, const std::vector<std::string>& environment = {}) {
  if (const auto printed = with_miscompiled(from, to, 1, job, environment)) {
    EXPECT_THAT(*printed, testing::ContainsRegex(label + ".* failed its first-use check.* takes over"));
  }
}

}  // namespace xs::test

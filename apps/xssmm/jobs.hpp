// What xssmm was asked to measure. All input is read and checked before the device is touched.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases/case.hpp"
#include "io/stack.hpp"
#include "io/stack_options.hpp"

namespace xs::apps {

struct Job {
  smm::Shape shape;
  std::optional<Stack> recorded{};
};

struct JobOptions : StackOptions {
  void add_to(CommandLine& command_line);
  // Upstream's positional form also sets the repeats, the size and the locality.
  std::vector<Job> read_jobs();
  // Throws UsageError if the job is past a limit.
  void check(const Job& job, const DeviceInfo& device) const;
  [[nodiscard]] std::unique_ptr<Case> case_of(Stream& stream, const Job& job) const;
  [[nodiscard]] int size_of(const Job& job) const;
  [[nodiscard]] Stack stack_of(const Job& job) const;

  std::string locality;
  bool transpose = false;
  int repeats = 7;
  BlockCounts counts;
};

}  // namespace xs::apps

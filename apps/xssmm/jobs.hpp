// What xssmm was asked to measure. All input is read and checked before the device is touched.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases/case.hpp"
#include "io/job_profile.hpp"
#include "io/stack.hpp"
#include "io/stack_options.hpp"

namespace xs::apps {

struct Job {
  smm::Shape shape;
  std::optional<Stack> recorded{};
  // 0: as the options say.
  int size = 0, repeats = 0;
  double c_run_length = 0;
  std::optional<BlockCounts> counts{};    // of the positional form, which scatters the blocks
  std::optional<ProfileTotals> in_job{};  // of a shape from a profile
};

struct JobOptions : StackOptions {
  void add_to(CommandLine& command_line);
  [[nodiscard]] std::vector<Job> read_jobs() const;
  // Throws UsageError if the job is past a limit.
  void check(const Job& job, const DeviceInfo& device) const;
  [[nodiscard]] std::unique_ptr<Case> case_of(Stream& stream, const Job& job) const;
  [[nodiscard]] int size_of(const Job& job) const;
  [[nodiscard]] int repeats_of(const Job& job) const { return job.repeats > 0 ? job.repeats : repeats; }
  [[nodiscard]] Stack stack_of(const Job& job) const;
  // What tells the job's stack from the usual one of its shape and size; empty for that.
  [[nodiscard]] std::string workload_of(const Job& job) const;

  std::string locality;
  bool transpose = false;
  int repeats = 7;
  std::vector<std::string> profiles;
};

}  // namespace xs::apps

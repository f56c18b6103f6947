// What xssmm was asked to measure. All input is read and checked before the device is touched.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "common/stack.hpp"

namespace xs::apps {

struct Job {
  smm::Shape shape;
  std::optional<Stack> recorded{};
};

struct JobOptions {
  void add_to(CommandLine& command_line);
  // Upstream's positional form also sets the repeats, the size and the locality.
  std::vector<Job> read_jobs();
  [[nodiscard]] int size_of(const Job& job) const;
  [[nodiscard]] Stack stack_of(const Job& job) const;

  std::vector<std::string> arguments;
  std::vector<std::string> stack_files;
  std::vector<std::string> shape_files;
  std::vector<std::string> triplets;
  std::string type = "d";
  std::string locality;
  bool transpose = false;
  int size = 0;
  int repeats = 7;
  BlockCounts counts;
};

}  // namespace xs::apps

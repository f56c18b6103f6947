// What xsozaki's command line asks for. The functions throw UsageError for bad input.
#pragma once

#include <string>
#include <vector>

#include "cases/emulation_case.hpp"
#include "cli/command_line.hpp"

namespace xs::apps {

struct EmulationRequest {
  void add_to(CommandLine& command_line);

  // One for each method, or with --sweep for each of its counts.
  [[nodiscard]] std::vector<ozaki::Options> runs() const;
  // No matrix may take more than `room` bytes.
  [[nodiscard]] GemmProblem problem(std::size_t room) const;

  std::vector<std::string> positional, methods;
  std::string type, count, spread, tolerance, workspace;
  std::string a_file, b_file, out_file;
  int repeats = 5;
  bool sweeps = false;
};

}  // namespace xs::apps

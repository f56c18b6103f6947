// Checked timings of stacks and transposes.
#pragma once

#include <string>

#include "common/stack_case.hpp"
#include "common/timing.hpp"
#include "smm/transpose.hpp"

namespace xs::apps {

struct Measurement {
  std::string routine;
  std::string type;
  std::string problem;  // a shape, or a file's name
  long size = 0;        // entries of a stack
  std::string variant{};
  std::string parameters{};
  std::string origin{};  // of the parameters
  Timing timing{};
  double flops = 0;
  double bytes = 0;
  double error = 0;
  bool is_right = true;
};

// An effort of no rounds only checks.
Measurement measure_stack(Stream& stream, smm::Planner& planner, ElementType type, Stack stack, TimingEffort effort);
Measurement measure_transposes(Stream& stream, smm::Transposer& transposer, ElementType type, int m, int n, int count,
                               TimingEffort effort);

// Throws UsageError if a variant is forced that the device cannot run in this type.
void require_variant(const std::string& forced, const DeviceInfo& device, ElementType type);

ElementType type_named(std::string_view letter);

}  // namespace xs::apps

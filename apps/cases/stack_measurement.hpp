// Checked timings of stacks and transposes.
#pragma once

#include <string>

#include "cases/measurement.hpp"
#include "cases/stack_case.hpp"
#include "cases/timing.hpp"
#include "smm/transpose.hpp"

namespace xs::apps {

// An effort of no rounds only checks.
Measurement measure_stack(Stream& stream, Selector<smm::Stacks>& planner, ElementType type, Stack stack,
                          TimingEffort effort);
Measurement measure_transposes(Stream& stream, Selector<smm::Transposes>& transposer, ElementType type, int m, int n,
                               int count, TimingEffort effort);

// Throws UsageError if a variant is forced that the device cannot run in this type.
void require_variant(const std::string& forced, const DeviceInfo& device, ElementType type);

// Each throws UsageError for what is too large to measure.
void check_transposes(int m, int n, int count);
void check_array(const DeviceInfo& device, ElementType type, long elements);

}  // namespace xs::apps

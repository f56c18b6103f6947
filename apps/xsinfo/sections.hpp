// The parts of xsinfo's report.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/report.hpp"
#include "results/recorder.hpp"
#include "runtime/device/device.hpp"

namespace xs::apps {

// `chosen` is an index into the inventory.
void add_listing(Report& report, std::optional<std::size_t> chosen, bool chosen_by_option);

// The self-test lists the transfers as a family of this name, which has no variants.
inline const std::string kTransfers = "transfer";

// An empty name lets all pass.
struct SelfTestFilter {
  std::string family, variant;
};

// Each returns whether all results were right.
bool add_benchmarks(Report& report, Recorder& recorder, Device& device);
bool add_self_tests(Report& report, Recorder& recorder, Device& device, const SelfTestFilter& only);

}  // namespace xs::apps

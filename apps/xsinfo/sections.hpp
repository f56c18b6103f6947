// The parts of xsinfo's report.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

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

// Less than the usual, since there are some sixty measurements.
inline constexpr TimingEffort kBenchmarkEffort{5, 0.01};

// The bytes that --size lists, or without it the usual ones. Throws UsageError.
std::vector<std::size_t> transfer_sizes(const std::vector<std::string>& lists, const DeviceInfo& device);

// Each returns whether all results were right.
bool add_benchmarks(Report& report, Recorder& recorder, Device& device, const std::vector<std::size_t>& sizes);
bool add_transfers(Report& report, Recorder& recorder, Stream& stream, const std::vector<std::size_t>& sizes);
bool add_peer_transfers(Report& report, Recorder& recorder, Stream& stream, std::size_t bytes);
bool add_self_tests(Report& report, Recorder& recorder, Device& device, const SelfTestFilter& only);

}  // namespace xs::apps

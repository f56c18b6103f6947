#include <unistd.h>

#include <algorithm>

#include "cases/link_cases.hpp"
#include "cases/transfer_case.hpp"
#include "cli/device_identity.hpp"
#include "io/text_lines.hpp"
#include "runtime/error.hpp"
#include "runtime/runtime.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xsinfo/sections.hpp"

namespace xs::apps {
namespace {

Field rate_of(const Measurement& result, const std::string& key, const std::string& title) {
  return {key, title, 1e-9 * result.bytes / result.timing.seconds, "{:.2f}"};
}

// The cases of one size hold up to five arrays on the host at once.
std::size_t largest_size(const DeviceInfo& device) {
  const auto host =
      static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  return std::min({device.largest_allocation, device.memory / 4, host / 12});
}

// Another job may have the device to itself.
Device* open_if_free(std::size_t index) {
  try {
    return &runtime().open(index);
  } catch (const std::exception&) {
    say(formatted("no copies to device {} are measured: {}", index, current_error().what()));
    return nullptr;
  }
}

}  // namespace

std::vector<std::size_t> transfer_sizes(const std::vector<std::string>& lists, const DeviceInfo& device) {
  std::vector<std::size_t> sizes;
  for (const std::string& list : lists) {
    for (const std::string& word : split_cells(list, ",")) {
      const std::size_t bytes = sizes.emplace_back(parse_bytes(word).value_or(0));
      if (bytes == 0) refuse("--size takes sizes such as 4096, 64K or 1.5G, not '{}'", excerpt(word));
      if (bytes > largest_size(device))
        refuse("--size {} is above the {} that fit the host and {}", word, describe_bytes(largest_size(device)),
               device.name);
    }
  }
  const std::size_t most = std::min(std::size_t{device.kind == DeviceKind::cpu ? 64U : 256U} << 20U, device.memory / 8);
  for (std::size_t bytes = 4096; lists.empty() && bytes <= most; bytes *= 4) sizes.push_back(bytes);
  return sizes;
}

bool add_transfers(Report& report, Recorder& recorder, Stream& stream, const std::vector<std::size_t>& sizes) {
  Section& section =
      report.add({"transfers", "Transfers, GB/s (on the device: read plus written; both: the sum of the directions)"});
  bool all_right = true;
  for (const std::size_t bytes : sizes) {
    bool is_right = true;
    Record& row = section.records.emplace_back(
        Record{{"", "size", describe_bytes(bytes)}, {"bytes", "", static_cast<long>(bytes)}});
    const auto add = [&](Case& subject) {
      const Measurement result = measure(subject, kBenchmarkEffort);
      is_right = is_right && result.is_right;
      row.push_back(rate_of(result, result.problem, result.problem));
      recorder.add(result);
    };
    for (TransferCase transfers(stream, bytes); const TransferCase::Kind kind : TransferCase::kCopies) {
      transfers.set_kind(kind);
      add(transfers);
    }
    TwoWayCase both(stream, bytes);
    add(both);
    row.push_back({"right", "right", is_right});
    all_right = all_right && is_right;
  }
  return all_right;
}

// A peer is recorded by its distance in the list, so that all devices of a host have the same cases.
bool add_peer_transfers(Report& report, Recorder& recorder, Stream& stream, std::size_t bytes) {
  Section& section = report.add({"peers", "Copies to other devices, through the host"});
  const std::vector<std::size_t>& visible = runtime().selection().visible;
  const auto own = std::ranges::find(visible, identity_of(stream.device().info()).index.value_or(-1),
                                     [](std::size_t index) { return static_cast<long>(index); });
  // Other ranks are measuring on the other devices.
  if (own == visible.end() || (settings().rank && settings().rank->count != 1)) return true;
  bool all_right = true;
  for (std::size_t distance = 1; distance < visible.size(); ++distance) {
    const std::size_t index = visible[(static_cast<std::size_t>(own - visible.begin()) + distance) % visible.size()];
    Device* peer = open_if_free(index);
    if (peer == nullptr) continue;
    PeerCase copies(stream, *peer, formatted("peer+{}", distance), bytes);
    const Measurement result = measure(copies, kBenchmarkEffort);
    recorder.add(result);
    all_right = all_right && result.is_right;
    section.records.push_back({{"to", "to device", static_cast<long>(index)},
                               {"", "size", describe_bytes(bytes)},
                               {"bytes", "", static_cast<long>(bytes)},
                               rate_of(result, "gbytes_per_second", "GB/s"),
                               {"right", "right", result.is_right}});
  }
  return all_right;
}

}  // namespace xs::apps

// Which of the machine's devices a program sees, and in which order.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device/device_info.hpp"
#include "runtime/settings.hpp"

namespace xs {

struct Selection {
  std::vector<std::size_t> visible;  // indices into the ranked devices; a position here is a device id
  std::vector<std::string> reasons;  // for each ranked device, why it is visible or hidden
  std::string why_none;
  bool is_unasked_cpu = false;
};

// GPUs first: those with FP64, then discrete ones, then by memory. Equal devices keep the driver's order.
void rank_devices(std::vector<DeviceInfo>& devices);

Selection select_devices(std::span<const DeviceInfo> ranked, const Settings& settings);

// `wanted` is a position in `candidates`, or part of a device's name in any letter case.
std::optional<std::size_t> find_device(std::span<const DeviceInfo> ranked, std::span<const std::size_t> candidates,
                                       std::string_view wanted);

}  // namespace xs

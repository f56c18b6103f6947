#include "runtime/quirks/quirks.hpp"

#include <cstdlib>

#include "runtime/device/device_info.hpp"

namespace xs {
namespace {

long major_version(const DeviceInfo& device) { return std::strtol(device.driver.c_str(), nullptr, 10); }

bool is_pocl(const DeviceInfo& device) { return device.platform == "Portable Computing Language"; }

// nvidia_sm does not tell, since PoCL can drive NVIDIA's cards too.
bool is_nvidias_driver(const DeviceInfo& device) { return device.platform == "NVIDIA CUDA"; }

}  // namespace

Quirks quirks_of(const DeviceInfo& device) {
  return {.serializes_launches = is_pocl(device) && major_version(device) < 6,
          .aborts_in_optimized_reductions = is_pocl(device) && major_version(device) == 6,
          .has_slow_lock = is_nvidias_driver(device),
          .pins_own_pages = is_nvidias_driver(device),
          .launches_by_address = is_nvidias_driver(device) && device.nvidia_sm >= 80,
          .arg_info_needs_parameters = device.nvidia_sm > 0,
          .local_memory_overhead = device.nvidia_sm > 0 ? 1U : 0U};
}

std::size_t static_local_memory_of(const DeviceInfo& device) {
  const bool accepts_more = is_nvidias_driver(device) && device.nvidia_sm == 90 && major_version(device) >= 575;
  return accepts_more ? std::size_t{227} << 10U : device.local_memory;
}

const char* float_atomics_standard(const DeviceInfo& device) {
  return device.platform.starts_with("Intel") ? "CL2.0" : "CL3.0";
}

}  // namespace xs

// The machine's OpenCL platforms and devices.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/device/device_info.hpp"

namespace xs {

struct PlatformInfo {
  std::string name;
  std::string version;
  std::size_t device_count = 0;
};

struct Inventory {
  std::vector<PlatformInfo> platforms;
  std::vector<DeviceInfo> devices;
};

// A platform or device that does not answer is left out, with a warning.
Inventory take_inventory();

}  // namespace xs

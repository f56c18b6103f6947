#include "runtime/device/inventory.hpp"

#include "runtime/error.hpp"
#include "runtime/quirks/pocl_cache.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

void add_platform(const cl::Platform& platform, Inventory& inventory) {
  PlatformInfo& info = inventory.platforms.emplace_back();
  info.name = tidy(platform.getInfo<CL_PLATFORM_NAME>());
  info.version = tidy(platform.getInfo<CL_PLATFORM_VERSION>());
  cl_uint count = 0;
  if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND) return;
  std::vector<cl::Device> devices;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  for (const cl::Device& device : devices) {
    if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) continue;
    inventory.devices.push_back(describe_device(device));
    ++info.device_count;
  }
}

Inventory ask_platforms(std::string& failure) {
  constexpr cl_int kNoPlatform = -1001;
  Inventory inventory;
  const auto attempt = [&](const auto& ask) {
    try {
      ask();
    } catch (const cl::Error& error) {
      if (error.err() != kNoPlatform) failure = current_error().what();
    }
  };
  std::vector<cl::Platform> platforms;
  attempt([&] {
    cl_uint count = 0;
    check_cl(clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs");
    if (count > 0) cl::Platform::get(&platforms);
  });
  for (const cl::Platform& platform : platforms) attempt([&] { add_platform(platform, inventory); });
  return inventory;
}

}  // namespace

// The inventory is taken only once in a process, so a driver that fails gets a second attempt.
Inventory take_inventory() {
  const SparePoclCache spare_cache;
  std::string failure;
  Inventory inventory = ask_platforms(failure);
  if (failure.empty()) return inventory;
  failure.clear();
  inventory = ask_platforms(failure);
  if (!failure.empty()) warn_once(formatted("an OpenCL platform is skipped: {}", failure));
  return inventory;
}

}  // namespace xs

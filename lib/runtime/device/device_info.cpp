#include "runtime/device/device_info.hpp"

#include <algorithm>
#include <array>

#include "runtime/error.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

DeviceKind kind_of(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::cpu : DeviceKind::accelerator;
}

std::string pci_address_of(const cl::Device& device) {
  constexpr cl_device_info kPciBusInfo = 0x410F;
  std::array<cl_uint, 4> place{};
  if (clGetDeviceInfo(device(), kPciBusInfo, sizeof place, place.data(), nullptr) != CL_SUCCESS) return "";
  return formatted("{:04x}:{:02x}:{:02x}.{:x}", place[0], place[1], place[2], place[3]);
}

int smallest_sub_group_of(const cl::Device& device) {
  constexpr cl_device_info kSubGroupSizes = 0x4108;
  std::array<std::size_t, 16> sizes{};
  sizes.fill(SIZE_MAX);
  if (clGetDeviceInfo(device(), kSubGroupSizes, sizeof sizes, sizes.data(), nullptr) != CL_SUCCESS) return 0;
  return static_cast<int>(std::ranges::min(sizes));
}

DeviceInfo describe(const cl::Device& device, const std::string& platform) {
  const std::string extensions = tidy(device.getInfo<CL_DEVICE_EXTENSIONS>()) + ' ';
  const auto has = [&](const std::string& extension) { return extensions.find(extension + ' ') != std::string::npos; };
  DeviceInfo info;
  info.handle = device;
  info.name = tidy(device.getInfo<CL_DEVICE_NAME>());
  info.vendor = tidy(device.getInfo<CL_DEVICE_VENDOR>());
  info.platform = platform;
  info.driver = tidy(device.getInfo<CL_DRIVER_VERSION>());
  info.kind = kind_of(device.getInfo<CL_DEVICE_TYPE>());
  info.memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.largest_allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  info.local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  info.compute_units = static_cast<int>(std::max(1U, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()));
  info.vector_bytes = static_cast<int>(sizeof(float) * device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>());
  info.shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE;
  info.has_fp64 = has("cl_khr_fp64");
  info.has_int64_atomics = has("cl_khr_int64_base_atomics");
  info.has_intel_xmx = has("cl_intel_subgroup_matrix_multiply_accumulate");
  info.has_float_atomics = has("cl_ext_float_atomics") && device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 3");
  if (has("cl_intel_required_subgroup_size")) info.smallest_sub_group = smallest_sub_group_of(device);
  if (has("cl_khr_pci_bus_info")) info.pci_address = pci_address_of(device);
  // A program takes up to 2 MB in a CPU's driver, so this bounds them to about 256 MB.
  if (info.kind == DeviceKind::cpu) info.max_programs = 128;
  if (has("cl_nv_device_attribute_query")) {
    info.nvidia_sm = static_cast<int>(10 * device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
                                      device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
  }
  info.quirks = quirks_of(info);
  info.static_local_memory = static_local_memory_of(info);
  return info;
}

}  // namespace

std::string_view name_of(DeviceKind kind) {
  if (kind == DeviceKind::gpu) return "gpu";
  return kind == DeviceKind::cpu ? "cpu" : "acc";
}

// Some drivers pad their strings with blanks or count the terminator.
std::string tidy(const std::string& text) { return std::string(trimmed(text.substr(0, text.find('\0')))); }

DeviceInfo describe_device(const cl::Device& device) {
  return describe(device, tidy(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>()));
}

std::string unsupported_type_reason(const DeviceInfo& device, ElementType type) {
  return is_double(type) && !device.has_fp64 ? device.name + " has no FP64" : "";
}

void require_type(const DeviceInfo& device, ElementType type) {
  if (const std::string unsupported_reason = unsupported_type_reason(device, type); !unsupported_reason.empty())
    throw Error(Status::unsupported, unsupported_reason);
}

bool has_fp64_tensor_cores(const DeviceInfo& device) { return device.nvidia_sm == 80 || device.nvidia_sm == 90; }

std::string architecture_of(const DeviceInfo& device) {
  return device.nvidia_sm > 0 ? formatted("sm_{}", device.nvidia_sm) : "";
}

}  // namespace xs

// What can be known about a device without making a context.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/element_type.hpp"
#include "runtime/opencl.hpp"
#include "runtime/quirks/quirks.hpp"

namespace xs {

enum class DeviceKind { gpu, cpu, accelerator };

std::string_view name_of(DeviceKind kind);

struct DeviceInfo {
  cl::Device handle;
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  std::string pci_address;  // such as "0000:3b:00.0"; empty if the driver does not say
  DeviceKind kind = DeviceKind::gpu;
  std::size_t memory = 0;
  std::size_t largest_allocation = 0;
  std::size_t largest_group = 0;
  std::size_t local_memory = 0;
  std::size_t static_local_memory = 0;  // the limit for arrays declared in a kernel; may exceed local_memory
  std::size_t max_programs = 1024;      // compiled programs kept in memory; bounds a job with many shapes
  int compute_units = 0;
  int vector_bytes = 0;
  int nvidia_sm = 0;  // 90 for sm_90; 0 for other vendors
  bool shares_host_memory = false;
  bool has_fp64 = false;
  bool has_int64_atomics = false;
  bool has_float_atomics = false;  // cl_ext_float_atomics, with OpenCL C 3.0
  bool has_intel_xmx = false;
  int smallest_sub_group = 0;  // on Intel's devices
  Quirks quirks;
};

// A string from a driver, without its padding.
std::string tidy(const std::string& text);

DeviceInfo describe_device(const cl::Device& device);

// Why the device cannot compute in this type; empty if it can.
std::string unsupported_type_reason(const DeviceInfo& device, ElementType type);
// Throws that reason as Status::unsupported.
void require_type(const DeviceInfo& device, ElementType type);

// Whether the FP64 matrix instructions are faster than multiply-add. Every card from sm_80 on accepts them.
bool has_fp64_tensor_cores(const DeviceInfo& device);

// "sm_90": the key of parameters that hold for a whole architecture. Empty where we know of none.
std::string architecture_of(const DeviceInfo& device);

}  // namespace xs

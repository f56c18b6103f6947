// The instance and its devices.
#include <algorithm>

#include "compat/gspar/translation.hpp"
#include "runtime/runtime.hpp"
#include "support/log.hpp"

using xs::fail;
using xs::runtime;
using xs::Status;

namespace GSPar::detail {

struct DeviceState {
  std::size_t id;
  const xs::DeviceInfo& info;
  std::unique_ptr<Driver::OpenCL::ExecutionFlow> default_flow;
};

xs::Device& open_device(std::size_t id) {
  runtime().require_device();
  const auto& visible = runtime().selection().visible;
  if (id >= visible.size())
    fail(Status::no_device, "there is no GPU {}: the indices end at {}", id, visible.size() - 1);
  static std::once_flag warned;
  std::call_once(warned, xs::warn_if_on_unasked_cpu, "GSParLib's kernels run");
  return runtime().open(visible[id]);
}

xs::Device& Access::open(const Driver::OpenCL::Device* device) {
  runtime().require_device();
  if (device == nullptr) fail(Status::no_device, "the device is null");
  return open_device(device->state_->id);
}

std::size_t Access::id_of(const Driver::OpenCL::Device& device) { return device.state_->id; }

}  // namespace GSPar::detail

namespace GSPar::Driver::OpenCL {

using detail::Access;
using detail::translated;

Device::Device(int id) {
  const auto index = static_cast<std::size_t>(id);
  const xs::DeviceInfo& info = runtime().inventory().devices[runtime().selection().visible[index]];
  state_.reset(new detail::DeviceState{index, info, std::make_unique<ExecutionFlow>(this)});
  Access::state_of(*state_->default_flow).is_default = true;
}

Device::~Device() = default;

std::string Device::getName() const { return state_->info.name; }

unsigned Device::getComputeUnitsCount() const { return static_cast<unsigned>(state_->info.compute_units); }

unsigned Device::getWarpSize() const {
  constexpr cl_device_info kNvidiaWarp = 0x4003, kAmdWavefront = 0x4043, kPreferredMultiple = 0x1067;
  for (const cl_device_info query : {kNvidiaWarp, kAmdWavefront}) {
    cl_uint size = 0;
    if (clGetDeviceInfo(state_->info.handle(), query, sizeof size, &size, nullptr) == CL_SUCCESS && size > 0)
      return size;
  }
  std::size_t multiple = 1;  // stays so before OpenCL 3.0
  clGetDeviceInfo(state_->info.handle(), kPreferredMultiple, sizeof multiple, &multiple, nullptr);
  return static_cast<unsigned>(multiple);
}

// CPUs allow more, but kernels size their shared arrays for a GPU's blocks.
unsigned Device::getMaxThreadsPerBlock() const {
  return static_cast<unsigned>(std::min<std::size_t>(state_->info.largest_group, 1024));
}

unsigned long Device::getGlobalMemorySizeBytes() const { return state_->info.memory; }

unsigned long Device::getLocalMemorySizeBytes() const { return state_->info.local_memory; }

unsigned Device::getClockRateMHz() const {
  return translated(__func__, [&] { return state_->info.handle.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(); });
}

bool Device::isIntegratedMainMemory() const { return state_->info.shares_host_memory; }

ExecutionFlow* Device::getDefaultExecutionFlow() { return state_->default_flow.get(); }

cl_context Device::getContext() {
  return translated(__func__, [&] { return Access::open(this).context().get(); });
}

Instance::Instance() {
  for (int id = 0; id < runtime().device_count(); ++id) devices_.push_back(new Device(id));
}

Instance* Instance::getInstance() {
  static Instance* const instance = translated(__func__, [] { return new Instance(); });
  return instance;
}

void Instance::init() {
  if (devices_.empty()) translated(__func__, [] { xs::warn_once(runtime().selection().why_none); });
}

}  // namespace GSPar::Driver::OpenCL

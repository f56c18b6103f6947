// The instance, its devices, and their flows.
#include <algorithm>
#include <optional>

#include "compat/gspar/translation.hpp"
#include "runtime/log.hpp"
#include "runtime/runtime.hpp"

using xs::fail;
using xs::runtime;
using xs::Status;

namespace GSPar::detail {

struct DeviceState {
  std::size_t id;
  const xs::DeviceInfo& info;
  std::unique_ptr<Driver::OpenCL::ExecutionFlow> default_flow;
};

struct FlowState {
  xs::Stream& stream() {
    if (is_default) return *Access::open(device).default_stream();
    const std::lock_guard lock(mutex);
    if (!own) own.emplace(Access::open(device), "execution flow");
    return **own;
  }

  const Driver::OpenCL::Device* device = nullptr;
  bool is_default = false;
  std::mutex mutex;
  std::optional<xs::ScopedStream> own;
};

void throw_translated(const char* function) {
  try {
    throw;
  } catch (const GSParException&) {
    throw;
  } catch (const std::exception&) {
    const xs::Error error = xs::current_error();
    throw Driver::OpenCL::Exception(static_cast<int>(error.status()), error.what(), function);
  }
}

void rethrow_with_source(const xs::Error& error, const std::string& users_text) {
  if (error.status() != Status::build) throw;
  fail(Status::build, "{}\nThe source was:\n{}", error.what(), users_text);
}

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

xs::Stream& Access::stream_of(Driver::OpenCL::ExecutionFlow* flow, xs::Device& device) {
  return flow != nullptr ? flow->state_->stream() : *device.default_stream();
}

xs::patterns::Indices indices_of(const Driver::Dimensions& dimensions) {
  xs::patterns::Indices indices;
  indices.dimensions = static_cast<unsigned>(dimensions.getCount());
  if (indices.dimensions == 0) fail(Status::argument, "the dimensions are missing: none has a max above 0");
  for (unsigned d = 0; d < indices.dimensions; ++d) {
    const Driver::SingleDimension& range = dimensions[static_cast<int>(d)];
    if (range.max == 0) fail(Status::argument, "dimension {} is missing: its max is 0, but a later one is used", d);
    if (range.min > range.max) {
      fail(Status::argument, "dimension {} has min {} and max {}; max comes first", d, range.min, range.max);
    }
    // No launch is that large, and rounding it up would overflow.
    if (range.delta() >> 62U != 0)
      fail(Status::argument, "dimension {} has {} indices; was max negative?", d, range.delta());
    indices.first.at(d) = range.min;
    indices.end.at(d) = range.max;
  }
  return indices;
}

std::size_t checked_dimension(int dimension) {
  if (dimension < 0 || dimension > 2) fail(Status::argument, "there is no dimension {}", dimension);
  return static_cast<std::size_t>(dimension);
}

void PendingWork::record(xs::Stream& stream) {
  const std::lock_guard lock(mutex);
  events[&stream].record(stream);
}

}  // namespace GSPar::detail

namespace GSPar::Driver {

using detail::Access;
using detail::translated;

AsyncExecutionSupport::AsyncExecutionSupport() : pending_(std::make_unique<detail::PendingWork>()) {}

AsyncExecutionSupport::~AsyncExecutionSupport() = default;

void AsyncExecutionSupport::waitAsync() {
  translated(__func__, [&] {
    const std::lock_guard lock(pending_->mutex);
    while (!pending_->events.empty()) pending_->events.extract(pending_->events.begin()).mapped().synchronize();
  });
}

bool AsyncExecutionSupport::isRunningAsync() const {
  return translated(__func__, [&] {
    const std::lock_guard lock(pending_->mutex);
    return std::ranges::any_of(pending_->events, [](const auto& entry) { return !entry.second.has_occurred(); });
  });
}

void AsyncExecutionSupport::waitAllAsync(std::initializer_list<AsyncExecutionSupport*> all) {
  for (AsyncExecutionSupport* each : all) {
    if (each != nullptr) each->waitAsync();
  }
}

namespace OpenCL {

ExecutionFlow::ExecutionFlow(Device* device) : state_(std::make_unique<detail::FlowState>()) {
  state_->device = device;
}

ExecutionFlow::~ExecutionFlow() = default;

void ExecutionFlow::start() {
  translated(__func__, [&] { state_->stream(); });
}

void ExecutionFlow::synchronize() {
  translated(__func__, [&] { state_->stream().synchronize(); });
}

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
  if (devices_.empty()) xs::warn_once(runtime().selection().why_none);
}

}  // namespace OpenCL
}  // namespace GSPar::Driver

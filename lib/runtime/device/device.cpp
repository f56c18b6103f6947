#include "runtime/device/device.hpp"

#include <exception>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/settings.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

cl::Context new_context(const DeviceInfo& device) {
  try {
    return cl::Context(device.handle);
  } catch (const cl::Error& error) {
    if (device.nvidia_sm == 0 || (error.err() != CL_INVALID_DEVICE && error.err() != CL_DEVICE_NOT_AVAILABLE)) throw;
    fail(Status::driver,
         "{} cannot be opened ({}). A card in an exclusive compute mode admits one process: see `nvidia-smi -q -d "
         "COMPUTE`, and give each rank a card of its own or have the mode set to DEFAULT",
         device.name, current_error().what());
  }
}

}  // namespace

Device::Device(DeviceInfo info, cl::Context context)
    : info_(std::move(info)),
      owns_context_(context() == nullptr),
      context_(owns_context_ ? new_context(info_) : std::move(context)),
      device_pool_(*this, Placement::device),
      pinned_pool_(*this, Placement::pinned_host),
      programs_(info_, context_, settings().cache_folder),
      default_stream_(create_stream("default")) {}

std::shared_ptr<Stream> Device::create_stream(std::string name, cl::CommandQueue queue) {
  auto stream = std::make_shared<Stream>(*this, std::move(name), std::move(queue));
  const std::lock_guard lock(streams_mutex_);
  streams_.push_back(stream);
  return stream;
}

void Device::retire_stream(const std::shared_ptr<Stream>& stream) {
  if (is_forked_child) return;  // a thread of the parent may have held one of the locks
  stream->drain();
  detach_stream(stream);
  // CP2K's tensor library makes a stream for each thread in every multiplication.
  constexpr std::size_t kMaxIdleQueues = 256;
  cl::CommandQueue queue = owns_context_ ? stream->reusable_queue() : cl::CommandQueue();
  const std::lock_guard lock(streams_mutex_);
  if (queue() != nullptr && idle_queues_.size() < kMaxIdleQueues) idle_queues_.push_back(std::move(queue));
}

cl::CommandQueue Device::take_queue() {
  if (const std::lock_guard lock(streams_mutex_); !idle_queues_.empty()) {
    cl::CommandQueue queue = std::move(idle_queues_.back());
    idle_queues_.pop_back();
    return queue;
  }
  const Span span(Activity::start, "queue");
  const cl_command_queue_properties properties = is_profiling() ? CL_QUEUE_PROFILING_ENABLE : 0;
  return {context_, info_.handle, properties};
}

void Device::detach_stream(const std::shared_ptr<Stream>& stream) {
  stream->staging().release();
  stream->scratch().release();
  const std::lock_guard lock(streams_mutex_);
  std::erase(streams_, stream);
}

std::vector<std::shared_ptr<Stream>> Device::streams() {
  const std::lock_guard lock(streams_mutex_);
  return streams_;
}

std::size_t Device::next_state_index() {
  static std::atomic<std::size_t> count = 0;
  return count++;
}

void Device::synchronize() {
  auto all = streams();
  std::erase_if(all, [](const auto& stream) { return stream->is_private(); });
  for (const auto& stream : all) stream->drain();
  for (const auto& stream : all) stream->throw_if_failed();
}

std::vector<cl::Event> Device::fence_all_streams() {
  std::vector<cl::Event> fences;
  for (const auto& stream : streams()) {
    if (cl::Event fence = stream->fence(); fence() != nullptr) fences.push_back(std::move(fence));
  }
  return fences;
}

void Device::drain_own_streams() {
  for (const auto& stream : streams()) {
    if (!stream->has_external_dependencies()) stream->drain();
  }
}

void Device::drop_passed_fences() {
  for (const auto& stream : streams()) stream->drop_passed_fence();
  device_pool_.drop_passed_fences();
  pinned_pool_.drop_passed_fences();
}

void Device::trim_pools() {
  device_pool_.trim();
  pinned_pool_.trim();
  const std::lock_guard lock(streams_mutex_);
  idle_queues_.clear();
}

void Device::release_scratch() {
  for (const auto& stream : streams()) stream->scratch().release();
}

ScopedStream::~ScopedStream() {
  try {
    stream_->device().retire_stream(stream_);
  } catch (const std::exception& error) {
    report_error_once(error.what());
  }
}

}  // namespace xs

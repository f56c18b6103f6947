// Execution flows, and waiting for what an object has started on them.
#include <algorithm>

#include "compat/gspar/translation.hpp"

namespace GSPar::detail {

xs::Stream& FlowState::stream() {
  if (is_default) return *Access::open(device).default_stream();
  const std::lock_guard lock(mutex);
  if (!own) own.emplace(Access::open(device), "execution flow");
  return **own;
}

xs::Stream& Access::stream_of(Driver::OpenCL::ExecutionFlow* flow, xs::Device& device) {
  return flow != nullptr ? flow->state_->stream() : *device.default_stream();
}

void PendingWork::record(xs::Stream& stream) {
  const std::lock_guard lock(mutex);
  events[&stream].record(stream);
}

}  // namespace GSPar::detail

namespace GSPar::Driver {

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

ExecutionFlow::~ExecutionFlow() {
  xs::as_guest([&] { state_.reset(); });
}

void ExecutionFlow::start() {
  translated(__func__, [&] { state_->stream(); });
}

void ExecutionFlow::synchronize() {
  translated(__func__, [&] { state_->stream().synchronize(); });
}

}  // namespace OpenCL
}  // namespace GSPar::Driver

#include "runtime/program/kernel.hpp"

#include <utility>

#include "runtime/settings.hpp"
#include "runtime/stream/launch.hpp"
#include "support/format.hpp"
#include "support/log.hpp"

namespace xs {

Kernel::Kernel(cl::Program program, std::string name, std::string label)
    : program_(std::move(program)), name_(std::move(name)), label_(std::move(label)) {
  add_instance();
}

void Kernel::add_instance() {
  idle_.reserve(instances_.size() + 1);  // so that returning one cannot fail
  idle_.push_back(&instances_.emplace_back(Instance{cl::Kernel(program_, name_.c_str())}));
}

void Kernel::Instance::set(cl_uint& index, const Array& array) {
  // A real buffer is always set: a new one may have the handle of one that was released.
  if (array.buffer != nullptr) is_held[index] = false;
  set_unless_held(index++, sizeof(cl_mem), &array.buffer, reinterpret_cast<std::uintptr_t>(array.buffer));
  set(index, array.offset);
}

void Kernel::Instance::set_unless_held(cl_uint index, std::size_t size, const void* value, std::uint64_t bits) {
  if (is_held[index] && held[index] == bits) return;
  is_held[index] = false;
  check_cl(clSetKernelArg(kernel(), index, size, value), "clSetKernelArg");
  held[index] = bits;
  is_held[index] = true;
}

Kernel::Lease::Lease(Kernel& kernel) : kernel_(kernel) {
  const std::lock_guard lock(kernel.mutex_);
  if (kernel.idle_.empty()) kernel.add_instance();
  instance_ = kernel.idle_.back();
  kernel.idle_.pop_back();
}

Kernel::Lease::~Lease() {
  const std::lock_guard lock(kernel_.mutex_);
  kernel_.idle_.push_back(instance_);
}

void Kernel::enqueue(Stream& stream, cl_kernel instance, Grid grid, cl_event* event) const {
  if (is_verbose(Verbosity::launches)) {
    log_line(
        formatted("launch {} on stream '{}': {} groups of {}", label_, stream.name(), grid.groups, grid.group_size));
  }
  const std::size_t items = grid.groups * grid.group_size;
  TimedCommand timed(stream.times(), name_, event);
  stream.submit("clEnqueueNDRangeKernel", [&](cl_command_queue queue) {
    return enqueue_launch(stream, queue, {instance, name_, 1, &items, &grid.group_size}, timed.event());
  });
  timed.commit();
}

}  // namespace xs

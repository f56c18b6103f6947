#include "user_kernels/user_kernel.hpp"

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/settings.hpp"
#include "runtime/stream/launch.hpp"
#include "support/log.hpp"

namespace xs::user_kernels {
namespace {

const char* noun_of(libxstream_arg_kind_t kind) {
  if (kind == LIBXSTREAM_ARG_VALUE) return "a value";
  if (kind == LIBXSTREAM_ARG_POINTER) return "a device pointer";
  return kind == LIBXSTREAM_ARG_LOCAL ? "local memory" : "an unknown kind of argument";
}

std::string describe(const Sizes& sizes, unsigned dimensions) {
  std::string text = std::to_string(sizes[0]);
  for (unsigned d = 1; d < dimensions; ++d) text += formatted("x{}", sizes.at(d));
  return text;
}

}  // namespace

Sizes choose_group(const Sizes& items, const Sizes& wanted, std::size_t limit) {
  Sizes group;
  for (std::size_t d = 0; d < 3; ++d) group[d] = std::max<std::size_t>(wanted[d], 1);
  // First grow to a warp along x and 8 rows, for coalesced access; then use up the limit. NVIDIA allows 64 along z.
  for (const Sizes& most : {Sizes{32, 8, 64}, Sizes{limit, limit, 64}}) {
    for (std::size_t d = 0; d < 3; ++d) {
      while (wanted[d] == 0 && group[d] < std::min(items[d], most[d]) && 2 * volume_of(group) <= limit) group[d] *= 2;
    }
  }
  return group;
}

UserKernel::UserKernel(Device& device, ProgramSource source, std::string name, std::string_view routine)
    : device_(device),
      source_(std::move(source)),
      name_(std::move(name)),
      built_(build_kernel(device, source_, name_)) {
  for (const Declared& parameter : built_.parameters) {
    roles_.push_back(formatted("parameter '{} {}' of kernel '{}'", parameter.type, parameter.name, name_));
  }
  const cl::Kernel& kernel = idle_.emplace_back(Instance{new_kernel(), {}, {}}).plain;
  largest_group_ = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.info().handle);
  required_group_ = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.info().handle);
  usage_ = is_profiling() ? profile().usage({routine, device.info().name, "", name_, ""}) : nullptr;
}

void UserKernel::launch(Stream& stream, Range range, std::span<const Argument> arguments) {
  if (&stream.device() != &device_) {
    fail(Status::argument, "kernel '{}' was built for another device ({}) than that of stream '{}' ({})", name_,
         device_.info().name, stream.name(), stream.device().info().name);
  }
  check(range);
  check(arguments);
  if (std::find(range.items.begin(), range.items.end(), 0) != range.items.end()) return;

  std::list<Instance> borrowed;  // after an exception it is destroyed, not reused
  std::unique_lock lock(mutex_);
  if (!idle_.empty()) borrowed.splice(borrowed.end(), idle_, idle_.begin());
  lock.unlock();
  if (borrowed.empty()) borrowed.push_back({new_kernel(), {}, {}});
  enqueue(stream, bind(borrowed.front(), stream, arguments), range);
  lock.lock();
  idle_.splice(idle_.begin(), borrowed);
}

void UserKernel::check(Range& range) const {
  if (range.group[0] == 0) range.group = required_group_;
  if (range.group[0] == 0) return;
  if (required_group_[0] != 0 && range.group != required_group_) {
    fail(Status::argument, "kernel '{}' requires groups of {}, not {}", name_, describe(required_group_, 3),
         describe(range.group, 3));
  }
  for (std::size_t d = 0; d < 3; ++d) {
    if (range.items[d] % range.group[d] == 0) continue;
    fail(Status::argument, "the {} work-items of kernel '{}' are no whole number of groups of {}",
         describe(range.items, range.dimensions), name_, describe(range.group, range.dimensions));
  }
}

void UserKernel::check(std::span<const Argument> arguments) const {
  const std::vector<Declared>& parameters = built_.parameters;
  if (arguments.size() < parameters.size()) fail(Status::argument, "{} is missing", roles_[arguments.size()]);
  if (arguments.size() > parameters.size()) {
    fail(Status::argument, "kernel '{}' takes {} arguments, not {}", name_, parameters.size(), arguments.size());
  }
  std::size_t local_left = device_.info().local_memory;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto& [kind, data, size] = arguments[index];
    const Declared& parameter = parameters[index];
    const std::string& role = roles_[index];
    if (kind != parameter.kind)
      fail(Status::argument, "{} needs {}, not {}", role, noun_of(parameter.kind), noun_of(kind));
    if (kind == LIBXSTREAM_ARG_VALUE) {
      if (data == nullptr) fail(Status::argument, "the address of the value for {} is null", role);
      if (parameter.element_size != 0 && size != parameter.element_size) {
        fail(Status::argument, "{} takes {} bytes, not {}", role, parameter.element_size, size);
      }
    } else if (kind == LIBXSTREAM_ARG_LOCAL) {
      if (size == 0 || size > local_left) {
        fail(Status::argument, "{} can have 1 to {} bytes of local memory, not {}", role, local_left, size);
      }
      local_left -= size;
    }
  }
}

BufferView UserKernel::view_of(const Stream& stream, std::size_t index, const void* pointer) const {
  if (pointer == nullptr) return {};
  const char* role = roles_[index].c_str();
  const BufferView view = memory().view(pointer, 0, role);
  require_same_device(stream, view, role);
  // On a GPU, a misaligned access destroys the whole context.
  const std::size_t alignment = built_.parameters[index].element_size;
  if (alignment != 0 && view.offset % alignment != 0) {
    fail(Status::argument, "{} is misaligned: it lies {} bytes into its allocation, which is no multiple of {}", role,
         view.offset, alignment);
  }
  return view;
}

cl_kernel UserKernel::bind(Instance& instance, const Stream& stream, std::span<const Argument> arguments) const {
  instance.views.resize(arguments.size());
  bool is_interior = false;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].kind != LIBXSTREAM_ARG_POINTER) continue;
    instance.views[index] = view_of(stream, index, arguments[index].data);
    is_interior = is_interior || instance.views[index].offset != 0;
  }
  if (is_interior && instance.with_offsets() == nullptr) {
    instance.with_offsets = build_with_offsets(device_, source_, new_kernel(), built_.parameters);
  }
  cl_kernel kernel = is_interior ? instance.with_offsets() : instance.plain();
  auto offset_index = static_cast<cl_uint>(arguments.size());
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const auto& [kind, data, size] = arguments[index];
    const BufferView& view = instance.views[index];
    const cl_int code = kind == LIBXSTREAM_ARG_POINTER
                            ? clSetKernelArg(kernel, index, sizeof(cl_mem), &view.buffer)
                            : clSetKernelArg(kernel, index, size, kind == LIBXSTREAM_ARG_VALUE ? data : nullptr);
    if (code == CL_INVALID_ARG_SIZE) fail(Status::argument, "{} does not take {} bytes", roles_[index], size);
    check_cl(code, "clSetKernelArg");
    if (is_interior && kind == LIBXSTREAM_ARG_POINTER) {
      const cl_ulong offset = view.offset;
      check_cl(clSetKernelArg(kernel, offset_index++, sizeof offset, &offset), "clSetKernelArg");
    }
  }
  return kernel;
}

void UserKernel::enqueue(Stream& stream, cl_kernel kernel, const Range& range) const {
  const bool has_group = range.group[0] != 0;
  if (is_verbose(Verbosity::launches)) {
    log_line(formatted("launch {} on stream '{}': {} work-items in groups of {}", name_, stream.name(),
                       describe(range.items, range.dimensions),
                       has_group ? describe(range.group, range.dimensions) : "the driver's choice"));
  }
  const Launch launch{kernel, name_, range.dimensions, range.items.data(), has_group ? range.group.data() : nullptr};
  CountedCall counted(usage_);
  TimedCommand timed(stream.times(), name_, nullptr);
  stream.submit("clEnqueueNDRangeKernel", [&](cl_command_queue queue) {
    const cl_int code = enqueue_launch(stream, queue, launch, timed.event());
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE ||
        (code == CL_OUT_OF_RESOURCES && volume_of(range.group) > largest_group_)) {
      throw GroupTooLarge(formatted("kernel '{}' cannot run in groups of {} on {}, which promises up to {} work-items",
                                    name_, describe(range.group, range.dimensions), device_.info().name,
                                    largest_group_));
    }
    return code;
  });
  timed.commit();
  counted.commit({.entries = static_cast<double>(volume_of(range.items))});
}

}  // namespace xs::user_kernels

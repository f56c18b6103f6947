#include "api/handles.hpp"
#include "api/status.hpp"
#include "libxstream_kernel.h"
#include "runtime/memory/memory.hpp"
#include "runtime/runtime.hpp"
#include "support/immortal.hpp"
#include "user_kernels/user_kernel.hpp"

using xs::fail;
using xs::Status;
using xs::api::guarded;
using xs::api::output;
using xs::api::stream_of;
using xs::user_kernels::UserKernel;

namespace {

struct KernelTable : xs::api::HandleTable<libxstream_kernel_t, UserKernel> {
  KernelTable() : HandleTable("kernel") {}
};

KernelTable& kernels() { return xs::immortal<KernelTable>(); }

xs::user_kernels::Range range_of(int ndims, const size_t* global_size, const size_t* group_size) {
  if (ndims < 1 || ndims > 3) fail(Status::argument, "a launch has 1 to 3 dimensions, not {}", ndims);
  if (global_size == nullptr) fail(Status::argument, "global_size is null");
  xs::user_kernels::Range range;
  range.dimensions = static_cast<unsigned>(ndims);
  std::copy_n(global_size, ndims, range.items.begin());
  if (group_size == nullptr) return range;
  if (std::count(group_size, group_size + ndims, 0) > 0) fail(Status::argument, "a group size is 0");
  range.group = {1, 1, 1};
  std::copy_n(group_size, ndims, range.group.begin());
  return range;
}

}  // namespace

int libxstream_kernel_create(libxstream_kernel_t** kernel_p, const char* source, const char* name,
                             const char* options) {
  return guarded(__func__, [&] {
    libxstream_kernel_t*& handle = output(kernel_p, "kernel_p");
    if (source == nullptr || *source == '\0') fail(Status::argument, "the source is null or empty");
    if (name == nullptr) fail(Status::argument, "the name is null");
    xs::ProgramSource program{xs::formatted("kernel '{}'", name), source, options != nullptr ? options : ""};
    handle = kernels().add(std::make_shared<UserKernel>(xs::runtime().active_device(), std::move(program), name));
  });
}

int libxstream_kernel_destroy(libxstream_kernel_t* kernel) {
  return guarded(__func__, [&] {
    if (kernel != nullptr) kernels().remove(kernel);
  });
}

int libxstream_kernel_max_group_size(libxstream_kernel_t* kernel, size_t* size) {
  return guarded(__func__, [&] { output(size, "size") = kernels().get(kernel)->largest_group(); });
}

int libxstream_kernel_launch(libxstream_kernel_t* kernel, int ndims, const size_t* global_size,
                             const size_t* group_size, const libxstream_arg_t* args, int nargs,
                             libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    if (nargs < 0) fail(Status::argument, "nargs is negative: {}", nargs);
    if (nargs > 0 && args == nullptr) fail(Status::argument, "args is null");
    const auto found = kernels().get(kernel);
    found->launch(*stream_of(stream, &found->device()), range_of(ndims, global_size, group_size),
                  {args, static_cast<std::size_t>(nargs)});
  });
}

int libxstream_stream_get_opencl(libxstream_stream_t* stream, cl_context* context, cl_device_id* device,
                                 cl_command_queue* queue) {
  return guarded(__func__, [&] {
    const auto found = stream_of(stream);
    if (context != nullptr) *context = found->device().context()();
    if (device != nullptr) *device = found->device().info().handle();
    if (queue != nullptr) *queue = found->share_queue();
  });
}

int libxstream_memdev_get_opencl(const void* dev_mem, cl_mem* buffer, size_t* offset) {
  return guarded(__func__, [&] {
    const xs::BufferView view =
        buffer != nullptr ? xs::memory().lend(dev_mem) : xs::memory().view(dev_mem, 0, "the pointer");
    if (buffer != nullptr) *buffer = view.buffer;
    if (offset != nullptr) *offset = view.offset;
  });
}

// The C++20 interface over libxstream_kernel.h.
#ifndef LIBXSTREAM_KERNEL_HPP
#define LIBXSTREAM_KERNEL_HPP

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include "libxstream.hpp"
#include "libxstream_kernel.h"

namespace libxstream {

// Work-items along one to three dimensions.
struct Range {
  Range(std::size_t x) : dimensions(1), sizes{x, 1, 1} {}
  Range(std::size_t x, std::size_t y) : dimensions(2), sizes{x, y, 1} {}
  Range(std::size_t x, std::size_t y, std::size_t z) : dimensions(3), sizes{x, y, z} {}

  int dimensions;
  std::array<std::size_t, 3> sizes;
};

// The argument for a `local` parameter.
struct LocalMemory {
  std::size_t bytes;
};

namespace detail {

template <class T>
libxstream_arg_t argument_of(const DeviceArray<T>& array) {
  return {LIBXSTREAM_ARG_POINTER, array.data(), 0};
}

inline libxstream_arg_t argument_of(LocalMemory local) { return {LIBXSTREAM_ARG_LOCAL, nullptr, local.bytes}; }

template <class T>
libxstream_arg_t argument_of(const T& value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return {LIBXSTREAM_ARG_POINTER, value, 0};
  } else {
    static_assert(std::is_trivially_copyable_v<T>, "a kernel takes device pointers, LocalMemory and plain values");
    return {LIBXSTREAM_ARG_VALUE, &value, sizeof value};
  }
}

}  // namespace detail

// Arguments are device pointers, DeviceArrays, LocalMemory, or values of exactly the parameter's type.
class Kernel {
 public:
  Kernel(const std::string& source, const std::string& name, const std::string& options = "") {
    libxstream_kernel_t* created = nullptr;
    check(libxstream_kernel_create(&created, source.c_str(), name.c_str(), options.c_str()));
    handle_.reset(created);
  }
  [[nodiscard]] libxstream_kernel_t* get() const noexcept { return handle_.get(); }
  [[nodiscard]] std::size_t max_group_size() const {
    std::size_t size = 0;
    check(libxstream_kernel_max_group_size(get(), &size));
    return size;
  }

  template <class... Arguments>
  void launch(const Stream& stream, const Range& items, const Arguments&... arguments) const {
    enqueue(stream, items, nullptr, arguments...);
  }
  template <class... Arguments>
  void launch_in_groups(const Stream& stream, const Range& items, const Range& group,
                        const Arguments&... arguments) const {
    if (group.dimensions > items.dimensions) {
      throw Error(LIBXSTREAM_ERROR_ARGUMENT, "the group has more dimensions than the range");
    }
    enqueue(stream, items, group.sizes.data(), arguments...);
  }

 private:
  struct Destroy {
    void operator()(libxstream_kernel_t* kernel) const noexcept { libxstream_kernel_destroy(kernel); }
  };

  template <class... Arguments>
  void enqueue(const Stream& stream, const Range& items, const std::size_t* group,
               const Arguments&... arguments) const {
    const std::array<libxstream_arg_t, sizeof...(Arguments)> list{detail::argument_of(arguments)...};
    check(libxstream_kernel_launch(get(), items.dimensions, items.sizes.data(), group, list.data(),
                                   static_cast<int>(list.size()), stream.get()));
  }

  std::unique_ptr<libxstream_kernel_t, Destroy> handle_;
};

// Lent, as libxstream_kernel.h describes.
struct OpenClStream {
  _cl_context* context = nullptr;
  _cl_device_id* device = nullptr;
  _cl_command_queue* queue = nullptr;
};

struct OpenClMemory {
  _cl_mem* buffer = nullptr;
  std::size_t offset = 0;  // in bytes
};

inline OpenClStream opencl_of(const Stream& stream) {
  OpenClStream objects;
  check(libxstream_stream_get_opencl(stream.get(), &objects.context, &objects.device, &objects.queue));
  return objects;
}

inline OpenClMemory opencl_of(const void* device_pointer) {
  OpenClMemory place;
  check(libxstream_memdev_get_opencl(device_pointer, &place.buffer, &place.offset));
  return place;
}

}  // namespace libxstream

#endif

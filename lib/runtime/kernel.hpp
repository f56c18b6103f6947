#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/stream.hpp"

namespace xs {

// Becomes two kernel arguments: the buffer, and a `long` offset in elements.
struct Array {
  // `base` is the index that the kernel will use for the view's first element.
  Array(const BufferView& view, std::size_t element_size, long base = 0)
      : buffer(view.buffer), offset(static_cast<cl_long>(view.offset / element_size) - base) {}

  cl_mem buffer;
  cl_long offset;
};

struct Grid {
  std::size_t groups = 1;
  std::size_t group_size = 1;
};

// A kernel that any number of threads may launch at once.
class Kernel {
 public:
  Kernel(cl::Program program, std::string name, std::string label);

  // `event` may be null.
  template <class... Arguments>
  void launch(Stream& stream, Grid grid, cl_event* event, const Arguments&... arguments) {
    const Lease lease(*this);
    [[maybe_unused]] cl_uint index = 0;
    (set_argument(lease.get(), index, arguments), ...);
    enqueue(stream, lease.get(), grid, event);
  }

 private:
  // A cl_kernel holds its arguments, so each launch borrows one of its own.
  class Lease {
   public:
    explicit Lease(Kernel& kernel);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();
    [[nodiscard]] cl_kernel get() const { return instance_; }

   private:
    Kernel& kernel_;
    cl_kernel instance_;
  };

  template <class T>
  static void set_argument(cl_kernel kernel, cl_uint& index, const T& value) {
    static_assert(std::is_arithmetic_v<T>);
    check_cl(clSetKernelArg(kernel, index++, sizeof(T), &value), "clSetKernelArg");
  }
  static void set_argument(cl_kernel kernel, cl_uint& index, const Array& array) {
    check_cl(clSetKernelArg(kernel, index++, sizeof(cl_mem), &array.buffer), "clSetKernelArg");
    set_argument(kernel, index, array.offset);
  }

  void add_instance();
  void enqueue(Stream& stream, cl_kernel instance, Grid grid, cl_event* event) const;

  cl::Program program_;
  std::string name_;
  std::string label_;
  std::mutex mutex_;
  std::vector<cl::Kernel> instances_;
  std::vector<cl_kernel> idle_;
};

}  // namespace xs

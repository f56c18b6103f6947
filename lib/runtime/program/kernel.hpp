#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/stream/stream.hpp"

namespace xs {

// Becomes two kernel arguments: the buffer, and a `long` offset in elements.
struct Array {
  // `element_size` is a power of two. `base` is the index that the kernel will use for the view's first element.
  Array(const BufferView& view, std::size_t element_size, long base = 0)
      : buffer(view.address != 0 ? nullptr : view.buffer),
        offset(static_cast<cl_long>((view.address + view.offset) >> std::countr_zero(element_size)) - base) {}

  cl_mem buffer;
  cl_long offset;
};

// A kernel argument of type `real`, which is float or double depending on the program.
struct Real {
  double value;
  bool is_double;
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
    static_assert((0U + ... + (std::is_same_v<Arguments, Array> ? 2U : 1U)) <= kMaxArguments);
    const Lease lease(*this);
    [[maybe_unused]] cl_uint index = 0;
    (lease->set(index, arguments), ...);
    enqueue(stream, lease->kernel(), grid, event);
  }

 private:
  static constexpr std::size_t kMaxArguments = 32;

  // A cl_kernel keeps its arguments, so each launch borrows one of its own and sets only those that changed.
  struct Instance {
    template <class T>
    void set(cl_uint& index, const T& value) {
      static_assert(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::uint64_t));
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof value);
      set_unless_held(index++, sizeof value, &value, bits);
    }
    void set(cl_uint& index, const Real& real) {
      real.is_double ? set(index, real.value) : set(index, static_cast<float>(real.value));
    }
    void set(cl_uint& index, const Array& array);
    void set_unless_held(cl_uint index, std::size_t size, const void* value, std::uint64_t bits);

    cl::Kernel kernel;
    std::array<std::uint64_t, kMaxArguments> held{};
    std::bitset<kMaxArguments> is_held{};
  };

  class Lease {
   public:
    explicit Lease(Kernel& kernel);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();
    Instance* operator->() const { return instance_; }

   private:
    Kernel& kernel_;
    Instance* instance_;
  };

  void add_instance();
  void enqueue(Stream& stream, cl_kernel instance, Grid grid, cl_event* event) const;

  cl::Program program_;
  std::string name_;
  std::string label_;
  std::mutex mutex_;
  std::deque<Instance> instances_;
  std::vector<Instance*> idle_;
};

}  // namespace xs

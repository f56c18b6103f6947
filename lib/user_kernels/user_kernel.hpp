#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/profile/profile.hpp"
#include "support/integers.hpp"
#include "user_kernels/user_program.hpp"

namespace xs::user_kernels {

using Argument = libxstream_arg_t;
using Sizes = std::array<std::size_t, 3>;

inline Argument pointer_argument(const void* pointer) { return {LIBXSTREAM_ARG_POINTER, pointer, 0}; }
// `value` is read at the launch.
template <class T>
Argument value_argument(const T& value) {
  return {LIBXSTREAM_ARG_VALUE, &value, sizeof value};
}

inline std::size_t volume_of(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

// A work-group of powers of two for a range of `items`, with at most `limit` work-items. Sizes of `wanted` other than
// 0 are kept.
Sizes choose_group(const Sizes& items, const Sizes& wanted, std::size_t limit);

struct Range {
  unsigned dimensions = 1;
  Sizes items{1, 1, 1};
  Sizes group{0, 0, 0};  // zeros leave it to the driver
};

struct GroupTooLarge : Error {
  explicit GroupTooLarge(const std::string& text) : Error(Status::argument, text) {}
};

// A user's kernel. It takes plain pointers, not a buffer and an offset. Any number of threads may launch it at once.
class UserKernel {
 public:
  // The profile counts its launches under `routine`.
  UserKernel(Device& device, ProgramSource source, std::string name, std::string_view routine = "kernel");

  [[nodiscard]] Device& device() const { return device_; }
  // The work-items in a group that the driver promises to run.
  [[nodiscard]] std::size_t largest_group() const { return largest_group_; }
  // Zeros unless it has reqd_work_group_size.
  [[nodiscard]] const Sizes& required_group() const { return required_group_; }

  // Checks the arguments against the declaration. The first launch with an interior pointer compiles.
  void launch(Stream& stream, Range range, std::span<const Argument> arguments);

 private:
  // A cl_kernel keeps its arguments, so each launch borrows one of its own.
  struct Instance {
    cl::Kernel plain;
    cl::Kernel with_offsets;
    std::vector<BufferView> views;  // by parameter
  };

  void check(Range& range) const;
  void check(std::span<const Argument> arguments) const;
  BufferView view_of(const Stream& stream, std::size_t index, const void* pointer) const;
  cl_kernel bind(Instance& instance, const Stream& stream, std::span<const Argument> arguments) const;
  void enqueue(Stream& stream, cl_kernel kernel, const Range& range) const;
  [[nodiscard]] cl::Kernel new_kernel() const { return {built_.program, name_.c_str()}; }

  Device& device_;
  ProgramSource source_;
  std::string name_;
  BuiltKernel built_;
  std::vector<std::string> roles_;  // how messages name each parameter
  std::size_t largest_group_;
  Sizes required_group_;
  Usage* usage_;
  std::mutex mutex_;
  std::list<Instance> idle_;
};

}  // namespace xs::user_kernels

// What Map and Reduce share: named parameters, their transfers, batches, and a stream.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compat/gspar/patterns/mirror.hpp"
#include "user_kernels/user_kernel.hpp"

namespace xs::patterns {

using namespace user_kernels;

// The work-items in a group, unless the user or the device asks for another size. Every current GPU allows it.
inline constexpr std::size_t kUsualGroup = 256;

// Each index runs from `first` to before `end`, which is no smaller.
struct Indices {
  unsigned dimensions = 1;
  Sizes first{0, 0, 0};
  Sizes end{1, 1, 1};

  [[nodiscard]] Sizes counts() const { return {end[0] - first[0], end[1] - first[1], end[2] - first[2]}; }
};

// All that the generated source says of a parameter.
struct Signature {
  std::string name;
  std::string type;  // in OpenCL C; an array's element
  std::size_t type_size = 0;
  bool is_array = false;
  bool is_batched = false;  // each item of a batch has its own

  bool operator==(const Signature&) const = default;
};

struct Unfilled {};
using Value = std::vector<std::byte>;
using Borrowed = std::weak_ptr<Mirror>;

struct Parameter {
  Signature signature;
  // Batched scalars come as one array, with the size of one scalar in `bytes_each`. The batch size overrides `count`.
  std::variant<Unfilled, Value, HostArrays, Borrowed> data;
  bool is_input = true;    // copied to the device by each run
  bool is_output = false;  // and back
};

// OpenCL C.
struct Code {
  std::string kernel_name;
  std::string preamble;  // types, macros and functions
  std::string body;      // Map's statements
  std::array<std::string, 3> index_names{"x", "y", "z"};
  std::string prefix;  // of the variables min_x, max_x and batch_x

  bool operator==(const Code&) const = default;
};

// The start of a program that is generated around users' text: doubles are on, and XS_NVIDIA_SM is defined.
ProgramSource new_source(const DeviceInfo& device, std::string label);

// For one thread at a time. A copy shares the kernels and what the parameters point to, and gets a stream and device
// memory of its own.
class Pattern {
 public:
  virtual ~Pattern();
  Pattern& operator=(const Pattern&) = delete;
  [[nodiscard]] virtual std::unique_ptr<Pattern> clone() const = 0;

  void set_device(Device& device);
  void set_code(Code code);
  // Adds a parameter or replaces the one of that name. Only a new signature needs a new kernel.
  void set(Parameter parameter);
  void remove(const std::string& name);
  // 0 for no batches.
  void set_batch_size(std::size_t items) { batch_size_ = items; }
  // 0 for our choice.
  void set_group_size(std::size_t dimension, std::size_t size) { wanted_group_.at(dimension) = size; }

  void compile(const Indices& indices);
  // Compiles, checks and allocates, as far as that is still to do.
  void prepare(const Indices& indices);
  // After prepare(). Returns when the outputs are on the host.
  void run();

 protected:
  Pattern() = default;
  Pattern(const Pattern& other);

  virtual void build(unsigned dimensions) = 0;
  // Works out the launches, once the parameters have their memory.
  virtual void plan(const Indices& indices) = 0;
  virtual void enqueue(Stream& stream) = 0;

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  // parameters().size() if there is none.
  [[nodiscard]] std::size_t index_of(const std::string& name) const;
  // Of a prepared parameter that is no Value.
  [[nodiscard]] const Mirror& mirror(std::size_t index) const { return *slots_[index].in_use; }
  [[nodiscard]] std::size_t batch_items() const { return std::max<std::size_t>(batch_size_, 1); }
  [[nodiscard]] const Sizes& wanted_group() const { return wanted_group_; }
  // The preamble, and a check that each type has the size that it has on the host.
  [[nodiscard]] ProgramSource begin_source(const char* kind) const;

 private:
  struct Slot {
    std::string role;
    std::unique_ptr<Mirror> owned;
    Mirror* in_use = nullptr;
    Courier courier;
  };

  void place(const Parameter& parameter, Slot& slot);
  Mirror& own_mirror(const Signature& signature, HostArrays host, Slot& slot);
  void invalidate();

  Device* device_ = nullptr;
  Code code_;
  std::vector<Parameter> parameters_;
  std::size_t batch_size_ = 0;
  Sizes wanted_group_{0, 0, 0};
  unsigned built_dimensions_ = 0;  // 0 if the kernels are out of date

  std::deque<Slot> slots_;  // by parameter
  std::optional<ScopedStream> stream_;
};

// A composition. No stage runs unless all can.
template <class Stages, class PatternOf>
void run_in_order(const Stages& stages, const PatternOf& pattern_of, const Indices& indices) {
  for (const auto& stage : stages) pattern_of(stage).prepare(indices);
  for (const auto& stage : stages) pattern_of(stage).run();
}

}  // namespace xs::patterns

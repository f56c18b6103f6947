// The kernel family of stacks.
#pragma once

#include <complex>
#include <functional>
#include <memory>

#include "runtime/profile/profile.hpp"
#include "runtime/program/kernel.hpp"
#include "select/selector.hpp"
#include "smm/problem.hpp"

namespace xs::smm {

// Entries in device memory, whose offsets count from `base`.
struct DeviceStack {
  BufferView entries;
  int size = 0;
  int base = 0;
};

// What only the kernels of mixed stacks are told. See kernels/smm/mixed.cl.
struct MixedArguments {
  Shape shape{};  // of all entries, if they have only offsets; or kPacked
  int transposed_up_to = 0;
  std::complex<double> alpha = 1;
};

struct StackGrid {
  Grid grid;
  cl_long division = 1;  // the kernel's argument that says how it divides the stack
};

using Schedule = std::function<StackGrid(int size)>;

// Every variant's kernel takes the arguments of kernels/smm/stack.cl.
struct StackRecipe {
  ProgramSource source;
  Schedule schedule;
  const char* kernel = "multiply";
};

class StackPlan;

struct Stacks {
  using Problem = smm::Problem;
  using Recipe = StackRecipe;
  using Plan = StackPlan;
  static constexpr std::string_view kName = "smm", kProblemExample = "problem, such as 'd 23x23x23'";

  static Variants<Stacks> variants();
  static std::string describe(const Problem& problem) { return smm::describe(problem); }
  static std::optional<Problem> parse(ElementType type, std::string_view text) { return parse_problem(type, text); }
  static std::string check(Stream& stream, const Plan& plan);
  // The parameters of a tuned shape that is much alike, if there is one.
  static std::vector<Choice> nearest(const DeviceInfo& device, const Problem& problem, const Variant<Stacks>& variant,
                                     const std::vector<ParameterSource>& sources);
};

class StackPlan {
 public:
  StackPlan(const Selected<Stacks>& selected, const cl::Program& program);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Choice& choice() const { return choice_; }
  [[nodiscard]] Usage* usage() const { return usage_; }
  // The same kernel, scheduled as if for a tiny device, so that a few entries take the paths of a long stack. If it
  // takes its extents as arguments, it gets a small shape.
  [[nodiscard]] StackPlan for_check(DeviceInfo device) const;

  void launch(Stream& stream, const DeviceStack& stack, const Operands& operands, const MixedArguments& mixed) const;

 private:
  Problem problem_;
  Choice choice_;
  Schedule schedule_;
  bool takes_extents_;
  std::shared_ptr<Kernel> kernel_;
  Usage* usage_;
};

// The problem's row in the profile, or null if there is no profile.
Usage* usage_of(const DeviceInfo& device, const Problem& problem, std::string_view variant);

struct Neighbour {
  Problem problem;
  double distance = 0;  // the largest ratio of two extents, less one
  Choice choice;
};

// The other tuned shapes whose parameters are valid for this problem too, nearest first.
std::vector<Neighbour> tuned_neighbours(const Variant<Stacks>& variant, const DeviceInfo& device,
                                        const Problem& problem);

}  // namespace xs::smm

extern template class xs::Selector<xs::smm::Stacks>;

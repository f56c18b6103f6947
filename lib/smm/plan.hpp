#pragma once

#include <memory>
#include <string>

#include "runtime/device/device.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/program/build_once.hpp"
#include "smm/stack_variant.hpp"

namespace xs::smm {

// A compiled and checked kernel for one problem, ready to launch.
class Plan {
 public:
  // Throws Status::build if the kernel does not compile or gives a wrong result.
  Plan(Device& device, const Problem& problem, const StackVariant& variant, Choice choice);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Choice& choice() const { return choice_; }
  [[nodiscard]] Usage* usage() const { return usage_; }

  // `stack` is in the layout of kernels/smm/stack.cl, and its offsets count from `base`.
  void launch(Stream& stream, const BufferView& stack, int base, Workload work, const Operands& operands,
              cl_event* event);

 private:
  Problem problem_;
  Choice choice_;
  Schedule schedule_;
  bool takes_extents_ = false;
  std::shared_ptr<Kernel> kernel_;
  Usage* usage_ = nullptr;
};

// Chooses, builds and keeps one device's plans. When a variant fails, the next takes over with a warning.
class Planner {
 public:
  explicit Planner(Device& device);
  Planner(Device& device, StackVariants variants, std::string forced);

  std::shared_ptr<Plan> plan(const Problem& problem);

 private:
  std::unique_ptr<Plan> build(const Problem& problem);

  Device& device_;
  StackVariants variants_;
  std::string forced_;
  BuildOnce<Problem, Plan> plans_;
};

// Why `name` cannot be forced for the problem; empty if it can.
std::string unsupported_variant_reason(StackVariants variants, std::string_view name, const DeviceInfo& device,
                                       const Problem& problem);

}  // namespace xs::smm

#pragma once

#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>

#include "runtime/device.hpp"
#include "runtime/profile.hpp"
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
  std::unique_ptr<Kernel> kernel_;
  Usage* usage_ = nullptr;
};

// Chooses, builds and keeps one device's plans. When a variant fails, the next takes over with a warning.
class Planner {
 public:
  explicit Planner(Device& device);
  Planner(Device& device, StackVariants variants, std::string forced);

  Plan& plan(const Problem& problem);

 private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Plan> plan;
    std::atomic<Plan*> ready = nullptr;
    std::exception_ptr refusal;  // kept, since DBCSR offers a declined shape again and again
  };

  Slot& slot_for(const Problem& problem);
  std::unique_ptr<Plan> build(const Problem& problem);

  Device& device_;
  StackVariants variants_;
  std::string forced_;
  std::shared_mutex mutex_;
  std::map<Problem, Slot> slots_;
};

// Why `name` cannot be forced for the problem; empty if it can.
std::string forcing_obstacle(StackVariants variants, std::string_view name, const DeviceInfo& device,
                             const Problem& problem);

}  // namespace xs::smm

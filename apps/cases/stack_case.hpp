#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cases/device_values.hpp"
#include "io/stack.hpp"
#include "smm/stacks.hpp"

namespace xs::apps {

using Plans = std::vector<std::shared_ptr<smm::StackPlan>>;

// A stack with random operands on the device, and the host's result for it.
class StackCase {
 public:
  // `problem` overrides the kind of stack and the layout of B that DBCSR would choose.
  StackCase(Stream& stream, ElementType type, Stack stack, std::optional<smm::Problem> problem = {});

  [[nodiscard]] const Stack& stack() const { return stack_; }
  // One for a stack of one shape; the small and the large class for a mixed one.
  [[nodiscard]] const std::vector<smm::Problem>& problems() const { return problems_; }
  [[nodiscard]] double flops() const { return flops_; }
  // Each block once, C read and written, and the stack itself.
  [[nodiscard]] double distinct_bytes() const { return distinct_bytes_; }
  // For error(): it grows with the longest sum.
  [[nodiscard]] double tolerance() const { return tolerance_; }

  // `plans` are for problems(), in that order.
  void multiply(const Plans& plans);
  // Of one multiplication from the initial C, over the whole array.
  double error(const Plans& plans);

  // The same without a download, for checking hundreds of candidates.
  double error_on_device(const Plans& plans);

 private:
  void add_products_on_host(const std::vector<double>& a, const std::vector<double>& b);
  void count_work();

  Stream& stream_;
  ElementType type_;
  Stack stack_;
  std::vector<smm::Problem> problems_;
  double flops_ = 0;
  double distinct_bytes_ = 0;
  double tolerance_ = 0;
  std::vector<double> expected_;
  std::optional<DeviceValues> a_, b_, initial_c_, c_;
  std::optional<OwnedMemory> offsets_;
  BufferView offsets_view_;
  std::unique_ptr<DeviceComparison> comparison_;
};

}  // namespace xs::apps

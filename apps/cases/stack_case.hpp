#pragma once

#include <optional>
#include <vector>

#include "cases/case.hpp"
#include "cases/device_values.hpp"
#include "io/stack.hpp"
#include "smm/stacks.hpp"

namespace xs::apps {

// A stack of small products. Its bytes count each block once, C twice, and the stack itself.
class StackCase : public CaseOn<Selector<smm::Stacks>> {
 public:
  // `problem` overrides the kind of stack and the layout of B that DBCSR would choose.
  StackCase(Stream& stream, ElementType type, Stack stack, std::optional<smm::Problem> problem = {});

  void run() override;
  Check check() override;

  static Cases self_tests(Stream& stream, ElementType type);
  static std::unique_ptr<StackCase> for_tuning(Stream& stream, const smm::Problem& problem, const Target& target);
  // Throws UsageError if the target's stack would not fit the device.
  static void check_target(const DeviceInfo& device, const smm::Problem& problem, const Target& target);
  // The parameters of the nearest tuned shapes, with which a search begins.
  static std::vector<Parameters> neighbours(const Variant<smm::Stacks>& variant, const DeviceInfo& device,
                                            const smm::Problem& problem);

 protected:
  smm::Problem problem_;
  // For the tuner, which could not afford a download for each of hundreds of candidates.
  void compare_on_device() { comparison_.emplace(stream_, type_, expected_); }

 private:
  void add_products_on_host(const std::vector<double>& a, const std::vector<double>& b);
  void count_work();

  ElementType type_;
  Stack stack_;
  double tolerance_ = 0;
  std::vector<double> expected_;
  std::optional<DeviceValues> a_, b_, initial_c_, c_, offsets_;
  std::optional<DeviceComparison> comparison_;
};

// Throws UsageError for an array that the device cannot allocate.
void check_array(const DeviceInfo& device, ElementType type, long elements);

}  // namespace xs::apps

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cases/case.hpp"
#include "cases/device_values.hpp"

namespace xs::apps {

// A kernel that does nothing but arithmetic, on one kind of unit.
struct PeakKernel {
  std::string name;  // such as "FP64 matrix"
  ElementType type;  // of its results
  ProgramSource source;
  Grid grid;
  int steps = 0;
  int operations_per_step = 0;  // of a work-item
  int results_per_item = 1;
  std::function<double(int item)> expected{};  // by the work-item's place in its group
};

// Multiply-add, and then the matrix units where they compute in this precision.
std::vector<PeakKernel> peak_kernels(const DeviceInfo& device, ElementType type);
// Those of every precision, and the matrix units in INT8 and BF16.
std::vector<PeakKernel> all_peak_kernels(const DeviceInfo& device);

class PeakCase : public Case {
 public:
  PeakCase(Stream& stream, PeakKernel peak);

  void prefer(const Preference& /*preference*/) override {}
  void run() override;
  Check check() override;

 private:
  PeakKernel peak_;
  DeviceValues results_;
  Kernel kernel_;
};

}  // namespace xs::apps

#pragma once

#include <array>
#include <deque>

#include "blas/arguments.hpp"
#include "blas/kernels.hpp"
#include "cases/case.hpp"
#include "cases/device_values.hpp"
#include "cases/probes.hpp"

namespace xs::apps {

// Any BLAS routine at any size, on random operands. The result is checked with a probe.
class DenseCase : public CaseOn<blas::Kernels> {
 public:
  // The arguments are valid, with strides that leave no padding. `problem` names them.
  DenseCase(Stream& stream, const blas::Arguments& arguments, const std::string& problem);

  void run() override;
  Check check() override;
  double time(int calls) override;

  [[nodiscard]] const blas::Call& call() const { return call_; }

 private:
  // With `result` in the place of C.
  blas::HostCall on_host(std::vector<double>& result);
  void reset_result();

  blas::Arguments arguments_;
  std::array<std::vector<double>, 3> arrays_;
  std::deque<DeviceValues> on_device_;  // the three operands, and the first value of the last
  blas::Call call_;
};

}  // namespace xs::apps

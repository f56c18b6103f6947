#pragma once

#include "blas/call.hpp"
#include "blas/kernels.hpp"
#include "cases/case.hpp"
#include "cases/device_values.hpp"

namespace xs::apps {

// A dense routine other than GEMM on an m x m matrix A, of which symm, hemm, trmm and trsm read the lower triangle.
// B and C have n columns. The host computes the whole result, so this is for small sizes.
class HelperCase : public CaseOn<blas::Kernels> {
 public:
  HelperCase(Stream& stream, blas::Routine routine, ElementType type, blas::Index m, blas::Index n);

  void run() override;
  Check check() override;

  static Cases self_tests(Stream& stream, ElementType type);

 private:
  blas::Call call_;
  std::vector<double> initial_c_, expected_;
  std::optional<DeviceValues> a_, b_, c_;
};

}  // namespace xs::apps

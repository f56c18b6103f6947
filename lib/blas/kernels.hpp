#pragma once

#include "blas/gemm.hpp"
#include "blas/helpers.hpp"

namespace xs::blas {

// One device's kernels for the dense routines. The library's own are device.state<Kernels>().
struct Kernels {
  // The parameters of `preference`, if any, are GEMM's.
  explicit Kernels(Device& device, const Preference& preference = {})
      : gemm(device, preference),
        helpers(device, {preference.variant, preference.is_exclusive}),
        shapes(tuned_shapes(device.info())) {}

  Selector<Gemm> gemm;
  Selector<Helpers> helpers;
  TunedShapes shapes;
};

}  // namespace xs::blas

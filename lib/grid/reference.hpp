// The formulas of docs/grid.md on the host, point by point. It shares nothing with the kernels or their tables.
#pragma once

#include <vector>

#include "grid/tasks.hpp"

namespace xs::grid {

using Grids = std::vector<std::vector<double>>;

struct Integrals {
  std::vector<double> hab, forces, virial;
};

// Both take only the tasks of every `stride`-th block, so that a large list can be sampled.
Grids reference_collocate(const Tasks& tasks, int func, const double* pab, int stride = 1);
Integrals reference_integrate(const Tasks& tasks, bool tau, const double* pab, const Grids& grids, int stride = 1);

// The largest difference over the largest expected magnitude; infinite if `actual` has a NaN.
double deviation(const double* actual, const std::vector<double>& expected);

}  // namespace xs::grid

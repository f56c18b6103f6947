// A = H T H', with T tridiagonal and H a product of Householder reflectors.
#pragma once

#include <vector>

#include "eigen/workspace.hpp"

namespace xs::eigen {

struct Tridiagonal {
  std::vector<double> diagonal, subdiagonal;
};

// Replaces the lower triangle of `a` with H. Its largest magnitude must be near 1, unless all are 0.
Tridiagonal tridiagonalize(Workspace& work, const Matrix& a);

// vectors = H vectors. `spare` and `second_spare` are square, and are overwritten.
void apply_reflectors(Workspace& work, const Matrix& reflectors, const Matrix& vectors, const Matrix& spare,
                      const Matrix& second_spare);

}  // namespace xs::eigen

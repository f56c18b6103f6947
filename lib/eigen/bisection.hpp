// The eigenvalues of a tridiagonal matrix, without its eigenvectors.
#pragma once

#include <vector>

#include "eigen/householder.hpp"

namespace xs::eigen {

// Ascending. The matrix's norm must be near 1 or above, unless it is 0.
std::vector<double> bisect(Workspace& work, const Tridiagonal& matrix);

}  // namespace xs::eigen

// Cuppen's method for a tridiagonal matrix, from single elements upwards. A level of the tree is a few launches.
#pragma once

#include <array>
#include <vector>

#include "eigen/householder.hpp"

namespace xs::eigen {

// Returns the eigenvalues, ascending. The eigenvectors end up in squares[0]; those real matrices may change places.
std::vector<double> solve_tridiagonal(Workspace& work, const Tridiagonal& matrix, std::array<Matrix, 3>& squares);

}  // namespace xs::eigen

// From A x = w B x to a standard eigenproblem, and back.
#pragma once

#include "eigen/workspace.hpp"

namespace xs::eigen {

// The pair that is solved is 2^exponent D A D and D B D, where D is a diagonal of powers of two. That changes no
// rounding error, and keeps all steps away from the ends of the range.
struct Scaling {
  Matrix exponents;  // of D
  int exponent;
};

// Scales the finite `a` and `b`, and makes b = L L' and a = L^-1 a L'^-1, in their lower triangles. `spare` is real.
Scaling reduce_to_standard(Workspace& work, const Matrix& a, const Matrix& b, const Matrix& spare);

// `vectors` become those of A and B as they were given, and `cholesky` the factor of that B.
void transform_back(Workspace& work, const Scaling& scaling, const Matrix& cholesky,
                    const std::optional<Matrix>& vectors);

}  // namespace xs::eigen

// The Cholesky factor and inverses, of lower triangles in the workspace. The upper triangles are overwritten.
#pragma once

#include "eigen/workspace.hpp"

namespace xs::eigen {

// a = L L'. Throws BadPivot, with `name` in its message.
void factor(Workspace& work, const Matrix& a, const char* name);

// A new square matrix, with zeros above the diagonal. Throws BadPivot.
Matrix inverse_of(Workspace& work, const Matrix& lower, bool has_unit_diagonal);

// product = x' x, where x has zeros above the diagonal.
void multiply_by_adjoint(Workspace& work, const Matrix& x, const Matrix& product);

}  // namespace xs::eigen

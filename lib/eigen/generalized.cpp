#include "eigen/generalized.hpp"

#include <algorithm>
#include <cmath>

#include "eigen/cholesky.hpp"

namespace xs::eigen {
namespace {

using blas::Routine;

// a = 2^exponent D^left a D^right
struct Powers {
  int left = 0, right = 0, exponent = 0;
};

void scale(Workspace& work, const Matrix& a, blas::Band band, const Matrix& exponents, Powers powers) {
  work.launch(work.kernels.scale_by_diagonal, Index{work.n} * work.n, array_of(a), work.ld, work.n, array_of(exponents),
              powers.left, powers.right, powers.exponent, static_cast<int>(band == blas::kWhole));
}

// The power of two that brings the largest element of D A D into the middle half of the type's range of exponents.
int exponent_for(Workspace& work, const Matrix& a, const Matrix& exponents, const Matrix& spare) {
  work.launch(work.kernels.measure_exponents, Index{work.n} * kGroup, array_of(a), work.ld, work.n, array_of(exponents),
              array_of(spare));
  const double largest = std::ranges::max(work.fetch(spare.column_block(0, 1))),
               limit = is_double(work.type) ? 512 : 64;
  return std::isinf(largest) ? 0 : static_cast<int>(std::clamp(largest, -limit, limit) - largest);
}

}  // namespace

Scaling reduce_to_standard(Workspace& work, const Matrix& a, const Matrix& b, const Matrix& spare) {
  const Matrix exponents = as_real(work.take(1));
  work.launch(work.kernels.find_exponents, work.n, array_of(b), work.ld, work.n, array_of(exponents));
  const int exponent = exponent_for(work, a, exponents, spare);
  scale(work, a, blas::kLower, exponents, {1, 1, exponent});
  scale(work, b, blas::kLower, exponents, {1, 1});

  factor(work, b, "B");
  work.scale_lower(a, Image::both);
  blas::run(work.stream, {Routine::trsm, 1, b, {}, 0, a, blas::kLower});
  blas::run(work.stream, {Routine::trsm, 1, b.conjugated(), {}, 0, a.transposed(), blas::kLower});
  // Rounding leaves the result unsymmetric. The mean with its transpose keeps the backward error small; taking one
  // triangle instead would give an error that grows with the condition of B.
  work.launch(work.kernels.symmetrize, Index{work.n} * work.n, array_of(a), work.ld, work.n);
  return {exponents, exponent};
}

void transform_back(Workspace& work, const Scaling& scaling, const Matrix& cholesky,
                    const std::optional<Matrix>& vectors) {
  if (vectors) {
    blas::run(work.stream, {Routine::trsm, 1, cholesky.adjoint(), {}, 0, *vectors, blas::kUpper});
    scale(work, *vectors, blas::kWhole, scaling.exponents, {.left = 1});
  }
  scale(work, cholesky, blas::kLower, scaling.exponents, {.left = -1});
}

}  // namespace xs::eigen

#include "eigen/generalized.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"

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

// b = L L'. `pivots` gets the squares of L's diagonal.
void factor(Workspace& work, const Matrix& b, const Matrix& pivots) {
  if (b.rows <= kGroup) {
    return work.launch(work.kernels.factor_block, kGroup, array_of(b), work.ld, static_cast<int>(b.rows),
                       array_of(pivots));
  }
  const Index half = ceil_div(b.rows, 2L * kGroup) * kGroup, rest = b.rows - half;
  const Matrix head = b.block(0, 0, half, half), below = b.block(half, 0, rest, half);
  const Matrix tail = b.block(half, half, rest, rest);
  factor(work, head, pivots);
  blas::run(work.stream, {Routine::trsm, 1, head, {}, 0, below.transposed(), blas::kLower});
  blas::run(work.stream, {Routine::syrk, -1, below, {}, 1, tail, blas::kLower});
  factor(work, tail, pivots.row_block(half, rest));
}

}  // namespace

Scaling reduce_to_standard(Workspace& work, const Matrix& a, const Matrix& b, const Matrix& spare) {
  const Matrix exponents = work.take(1);
  work.launch(work.kernels.find_exponents, work.n, array_of(b), work.ld, work.n, array_of(exponents));
  const int exponent = exponent_for(work, a, exponents, spare);
  scale(work, a, blas::kLower, exponents, {1, 1, exponent});
  scale(work, b, blas::kLower, exponents, {1, 1});

  factor(work, b, spare);
  const std::vector<double> pivots = work.fetch(spare.column_block(0, 1));
  if (const auto bad = std::ranges::find_if_not(pivots, [](double pivot) { return pivot > 0; }); bad != pivots.end()) {
    fail(Status::argument, "B is not positive definite: its leading minor of order {} is not positive",
         bad - pivots.begin() + 1);
  }
  work.copy_lower(a, a, Image::both);
  blas::run(work.stream, {Routine::trsm, 1, b, {}, 0, a, blas::kLower});
  blas::run(work.stream, {Routine::trsm, 1, b, {}, 0, a.transposed(), blas::kLower});
  // Rounding leaves the result unsymmetric. The mean with its transpose keeps the backward error small; taking one
  // triangle instead would give an error that grows with the condition of B.
  work.launch(work.kernels.symmetrize, Index{work.n} * work.n, array_of(a), work.ld, work.n);
  return {exponents, exponent};
}

void transform_back(Workspace& work, const Scaling& scaling, const Matrix& cholesky, const Matrix& vectors) {
  blas::run(work.stream, {Routine::trsm, 1, cholesky.transposed(), {}, 0, vectors, blas::kUpper});
  scale(work, vectors, blas::kWhole, scaling.exponents, {.left = 1});
  scale(work, cholesky, blas::kLower, scaling.exponents, {.left = -1});
}

}  // namespace xs::eigen

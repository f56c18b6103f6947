// The launches of the kernels beside GEMM and GEMV.
#include <algorithm>
#include <bit>

#include "blas/sequence.hpp"

namespace xs::blas {
namespace {

struct Cover {
  Index groups;
  int lanes;
};

Cover cover(const HelperShape& shape, const Matrix& c) {
  const auto lanes = std::min<Index>(
      shape.group, static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(ceil_div(c.rows, shape.each)))));
  return {ceil_div(c.rows, lanes * shape.each) * ceil_div(c.columns, shape.group / lanes), static_cast<int>(lanes)};
}

Matrix upside_down(const Matrix& matrix) {
  Matrix turned = matrix.row_block(matrix.rows - 1, matrix.rows);
  turned.row_stride = -turned.row_stride;
  return turned;
}

}  // namespace

void combine(Sequence& sequence, const Combination& combination) {
  launch_combine(sequence, *sequence.helper(Helper::combine, combination.c.type), combination);
}

void launch_combine(Sequence& sequence, Helpers::Plan& plan, Combination combination) {
  Matrix &a = combination.a, &c = combination.c;
  if (c.columns > 1 && (c.row_stride != 1 || c.rows == 1)) {
    a = a.transposed();
    c = c.transposed();
    combination.band = combination.band.transposed();
  }
  const HelperShape& shape = plan.shape;
  const Cover grid = cover(shape, c);
  const int flags = (a.is_conjugated ? kConjugateSum : 0) | (combination.has_real_diagonal ? kRealDiagonal : 0);
  sequence.launch(plan.kernel, c.type, grid.groups, shape.group, a, combination.terms, c.rows * c.columns, c,
                  static_cast<int>(c.rows), static_cast<int>(c.columns), grid.lanes, combination.alpha,
                  combination.beta, combination.band, flags);
}

void launch_mirror(Sequence& sequence, Helpers::Plan& plan, const Matrix& lower, const Matrix& whole,
                   bool is_hermitian) {
  const HelperShape& shape = plan.shape;
  const Cover grid = cover(shape, whole);
  const int flags = (lower.is_conjugated ? kConjugateA : 0) | (is_hermitian ? kRealDiagonal : 0);
  sequence.launch(plan.kernel, whole.type, grid.groups, shape.group, lower, whole, static_cast<int>(whole.rows),
                  grid.lanes, flags);
}

void launch_triangular(Sequence& sequence, Helpers::Plan& plan, const Call& call) {
  const bool is_lower = call.triangle == kLower;
  const Matrix a = is_lower ? call.a : upside_down(upside_down(call.a).transposed()).transposed();
  const Matrix c = is_lower ? call.c : upside_down(call.c);
  const HelperShape& shape = plan.shape;
  sequence.launch(plan.kernel, c.type, ceil_div(c.columns, shape.width), plan.is_for_cpu() ? 1 : shape.order, a, c,
                  static_cast<int>(c.rows), static_cast<int>(c.columns), call.alpha, int{call.routine == Routine::trsm},
                  int{call.has_unit_diagonal},
                  (a.is_conjugated ? kConjugateA : 0) | static_cast<int>(call.skipped_zeros));
}

}  // namespace xs::blas

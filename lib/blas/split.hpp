// Calls as sequences of smaller calls, which must run in order. The device's recursion and the host's tiling share
// them.
#pragma once

#include <algorithm>
#include <vector>

#include "blas/call.hpp"

namespace xs::blas {

// The transpose or the adjoint, whichever the routine means.
template <class Place>
MatrixIn<Place> reflected(Routine routine, const MatrixIn<Place>& matrix) {
  return is_hermitian(routine) ? matrix.adjoint() : matrix.transposed();
}

// For a call that reads no operands: the same effect, with empty operands.
template <class Place>
CallIn<Place> without_operands(const CallIn<Place>& call) {
  const bool is_update = is_rank_update(call.routine);
  const MatrixIn<Place> none = call.c.column_block(0, 0);
  return {is_update ? call.routine : Routine::gemm,
          0,
          none,
          is_update ? none : call.c.row_block(0, 0),
          is_triangular(call.routine) ? 0 : call.beta,
          call.c,
          is_update ? call.triangle : kWhole};
}

// The part that makes some columns of C. Not for rank updates.
template <class Place>
CallIn<Place> columns_of(CallIn<Place> call, Index first, Index count) {
  if (call.routine == Routine::axpy) call.a = call.a.column_block(first, count);
  if (has_b(call.routine)) call.b = call.b.column_block(first, count);
  call.c = call.c.column_block(first, count);
  return call;
}

// The part that adds some of the k terms. For gemv, gemm and rank updates.
template <class Place>
CallIn<Place> terms_of(CallIn<Place> call, Index first, Index count) {
  call.a = call.a.column_block(first, count);
  if (has_b(call.routine))
    call.b = is_rank_update(call.routine) ? call.b.column_block(first, count) : call.b.row_block(first, count);
  if (first > 0) call.beta = 1;
  return call;
}

// The part that makes some rows of C from the same rows of A, or from the block on the diagonal where A is square.
template <class Place>
CallIn<Place> rows_of(CallIn<Place> call, Index first, Index count) {
  const bool has_square_a = is_symmetric_product(call.routine) || is_triangular(call.routine);
  call.a = has_square_a ? call.a.block(first, first, count, count) : call.a.row_block(first, count);
  if (has_b(call.routine) && (has_square_a || is_rank_update(call.routine))) call.b = call.b.row_block(first, count);
  call.c = is_rank_update(call.routine) ? call.c.block(first, first, count, count) : call.c.row_block(first, count);
  return call;
}

// Cuts C after `cut` rows.
template <class Place>
std::vector<CallIn<Place>> split_rows(const CallIn<Place>& call, Index cut) {
  const Routine routine = call.routine;
  if (call.triangle == kWhole) return {rows_of(call, 0, cut), rows_of(call, cut, call.c.rows - cut)};

  // The triangle's block off the diagonal has the rows of the late part and the columns of the early one.
  const bool is_lower = call.triangle == kLower;
  const Index early_first = is_lower ? 0 : cut, late_first = is_lower ? cut : 0;
  const Index early_count = is_lower ? cut : call.c.rows - cut, late_count = call.c.rows - early_count;
  const CallIn<Place> early = rows_of(call, early_first, early_count);
  CallIn<Place> late = rows_of(call, late_first, late_count);
  const MatrixIn<Place> off =
      (is_rank_update(routine) ? call.c : call.a).block(late_first, early_first, late_count, early_count);
  if (routine == Routine::trmm) return {late, {Routine::gemm, call.alpha, off, early.c, 1, late.c}, early};
  if (routine == Routine::trsm) {
    late.alpha = 1;
    return {early, {Routine::gemm, -1, off, early.c, call.alpha, late.c}, late};
  }
  if (is_symmetric_product(routine)) {
    return {early,
            late,
            {Routine::gemm, call.alpha, off, early.b, 1, late.c},
            {Routine::gemm, call.alpha, reflected(routine, off), late.b, 1, early.c}};
  }
  if (!has_b(routine))
    return {early, late, {Routine::gemm, call.alpha, late.a, reflected(routine, early.a), call.beta, off}};
  return {early,
          late,
          {Routine::gemm, call.alpha, late.a, reflected(routine, early.b), call.beta, off},
          {Routine::gemm, is_hermitian(routine) ? std::conj(call.alpha) : call.alpha, late.b,
           reflected(routine, early.a), 1, off}};
}

template <class Place>
Index largest_extent(const CallIn<Place>& call) {
  return std::max({call.c.rows, call.c.columns, call.a.columns});
}

// Halves the largest extent, which must exceed 1.
template <class Place>
std::vector<CallIn<Place>> halves(const CallIn<Place>& call) {
  const Index extent = largest_extent(call), cut = extent / 2;
  if (extent == call.c.rows) return split_rows(call, cut);
  if (extent == call.c.columns) return {columns_of(call, 0, cut), columns_of(call, cut, extent - cut)};
  return {terms_of(call, 0, cut), terms_of(call, cut, extent - cut)};
}

}  // namespace xs::blas

// The kernels that touch each element once. A work-group covers `lanes` work-items down by GROUP / lanes columns, and
// each work-item takes EACH rows. A CPU has groups of one.

// Unrolling is a hint. A driver that ignores it should not print warnings in the user's program.
#pragma clang diagnostic ignored "-Wpass-failed"

INLINE int2 first_element(int rows, int lanes) {
  const uint chunks = CEIL_DIV((uint)rows, (uint)lanes * EACH), group = get_group_id(0), item = get_local_id(0);
  return (int2)(group % chunks * lanes * EACH + item % lanes, group / chunks * (GROUP / lanes) + item / lanes);
}

// C = alpha (A_1 + ... + A_terms) + beta C, for the elements with lowest <= i - j <= highest.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void combine(MATRIX_ARGUMENT(const, a), int terms,
                                                                       long term_stride, MATRIX_ARGUMENT(, c), int rows,
                                                                       int columns, int lanes, SCALAR_ARGUMENT(alpha),
                                                                       SCALAR_ARGUMENT(beta), int lowest, int highest,
                                                                       int flags) {
  const int2 first = first_element(rows, lanes);
  if (first.y >= columns) return;
  const long begin = (long)lowest + first.y, end = min((long)rows, (long)highest + first.y + 1);
  // All loads of a batch come before its stores, which would otherwise hold them back.
  for (int batch = 0; batch < EACH && first.x + batch * lanes < end; batch += BATCH) {
    element sum[BATCH], old[BATCH];
    UNROLLED for (int e = 0; e < BATCH; ++e) {
      const int row = first.x + (batch + e) * lanes;
      const bool is_wanted = row >= begin && row < end;
      sum[e] = is_wanted && terms > 0 ? AT(a, row, first.y) : (element)(0);
      old[e] = is_wanted && !is_zero(SCALAR(beta)) ? AT(c, row, first.y) : (element)(0);
    }
    // Without a branch, so that the loads of several terms are in flight together.
    UNROLLED_BY(TERMS_AT_ONCE) for (int term = 1; term < terms; ++term) {
      UNROLLED for (int e = 0; e < BATCH; ++e) {
        sum[e] += (&AT(a, min(first.x + (batch + e) * lanes, rows - 1), first.y))[term * term_stride];
      }
    }
    UNROLLED for (int e = 0; e < BATCH; ++e) {
      const int row = first.x + (batch + e) * lanes;
      if (row >= begin && row < end) {
        AT(c, row, first.y) = updated(SCALAR(alpha), sum[e], SCALAR(beta), old[e], flags, row == first.y);
      }
    }
  }
}

// C becomes the whole of the matrix whose lower triangle A holds. With REAL_DIAGONAL that matrix is Hermitian.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void mirror(MATRIX_ARGUMENT(const, a), MATRIX_ARGUMENT(, c),
                                                                      int order, int lanes, int flags) {
  const int2 first = first_element(order, lanes);
  const bool is_hermitian = flags & REAL_DIAGONAL;
  if (first.y >= order) return;
  for (int e = 0, row = first.x; e < EACH && row < order; ++e, row += lanes) {
    const element stored = conjugated_if(flags & CONJUGATE_A, AT(a, max(row, first.y), min(row, first.y)));
    AT(c, row, first.y) = real_if(is_hermitian && row == first.y, conjugated_if(is_hermitian && row < first.y, stored));
  }
}

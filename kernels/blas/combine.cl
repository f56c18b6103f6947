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

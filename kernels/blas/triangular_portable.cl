// A work-item holds one row of WIDTH columns. In turn, each shows its row to those below it.
kernel __attribute__((reqd_work_group_size(ORDER, 1, 1))) void triangular(TRIANGULAR_ARGUMENTS) {
  local element shown[ORDER][WIDTH];
  const int row = get_local_id(0), first = get_group_id(0) * WIDTH,
            width = row < order ? min(WIDTH, columns - first) : 0;
  const element diagonal = row < order && !has_unit_diagonal ? A_AT(row, row) : ONE;
  // All rows wait for the one that is being solved, so it divides only where it must.
  const bool divides = !has_safe_reciprocal(diagonal);
  const element reciprocal = quotient(ONE, diagonal);
  element x[WIDTH];
  UNROLLED for (int j = 0; j < WIDTH; ++j) x[j] =
      j < width ? scaled(SCALAR(alpha), AT(c, row, first + j)) : (element)(0);
  if (!solves) {
    UNROLLED for (int j = 0; j < WIDTH; ++j) {
      shown[row][j] = x[j];
      if (!has_unit_diagonal) x[j] = times_diagonal(x[j], diagonal, flags);
    }
  }
  // A's columns are fetched AHEAD turns before their use.
  element coming[AHEAD];
  UNROLLED for (int e = 0; e < AHEAD; ++e) coming[e] = e < row && row < order ? A_AT(row, e) : (element)(0);
  for (int start = 0; start < order; start += AHEAD) {
    UNROLLED for (int e = 0; e < AHEAD; ++e) {
      const int turn = start + e;
      if (solves && row == turn) {
        if (divides) {
          // In local memory, so that one copy of the division's code serves all columns.
          UNROLLED for (int j = 0; j < WIDTH; ++j) shown[row][j] = x[j];
          ROLLED for (int j = 0; j < WIDTH; ++j) shown[row][j] = over_diagonal(shown[row][j], diagonal, flags);
          UNROLLED for (int j = 0; j < WIDTH; ++j) x[j] = shown[row][j];
        } else {
          UNROLLED for (int j = 0; j < WIDTH; ++j) {
            shown[row][j] = x[j] = has_unit_diagonal ? x[j] : times(reciprocal, x[j]);
          }
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (row > turn) {
        const element factor = solves ? -coming[e] : coming[e];
        ADD_MULTIPLE(x, factor, shown[turn], flags);
      }
      if (turn + AHEAD < row && row < order) coming[e] = A_AT(row, turn + AHEAD);
    }
  }
  UNROLLED for (int j = 0; j < WIDTH; ++j) {
    if (j < width) AT(c, row, first + j) = x[j];
  }
}

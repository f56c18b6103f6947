// A work-item holds WIDTH whole columns.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void triangular(TRIANGULAR_ARGUMENTS) {
  const int first = get_group_id(0) * WIDTH, width = min(WIDTH, columns - first);
  element x[ORDER][WIDTH];
  for (int row = 0; row < order; ++row) {
    for (int j = 0; j < WIDTH; ++j) x[row][j] = j < width ? scaled(SCALAR(alpha), AT(c, row, first + j)) : (element)(0);
  }
  for (int row = 0; row < order; ++row) {
    const element diagonal = has_unit_diagonal ? ONE : A_AT(row, row);
    element sum[WIDTH];
    UNROLLED for (int j = 0; j < WIDTH; ++j) sum[j] = x[row][j];
    if (!solves && !has_unit_diagonal) {
      UNROLLED for (int j = 0; j < WIDTH; ++j) sum[j] = times_diagonal(sum[j], diagonal, flags);
    }
    for (int turn = 0; turn < row; ++turn) {
      const element factor = solves ? -A_AT(row, turn) : A_AT(row, turn);
      ADD_MULTIPLE(sum, factor, x[turn], flags);
    }
    if (solves && !has_unit_diagonal) {
      UNROLLED for (int j = 0; j < WIDTH; ++j) sum[j] = over_diagonal(sum[j], diagonal, flags);
    }
    if (solves) {
      UNROLLED for (int j = 0; j < WIDTH; ++j) x[row][j] = sum[j];
    }
    UNROLLED for (int j = 0; j < WIDTH; ++j) {
      if (j < width) AT(c, row, first + j) = sum[j];
    }
  }
}

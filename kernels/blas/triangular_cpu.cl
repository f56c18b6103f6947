// A work-item holds WIDTH whole columns.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void triangular(TRIANGULAR_ARGUMENTS) {
  const int first = get_group_id(0) * WIDTH, width = min(WIDTH, columns - first);
  element x[ORDER][WIDTH];
  for (int row = 0; row < order; ++row) {
    for (int j = 0; j < WIDTH; ++j) x[row][j] = j < width ? scaled(SCALAR(alpha), AT(c, row, first + j)) : (element)(0);
  }
  for (int row = 0; row < order; ++row) {
    const element diagonal = has_unit_diagonal ? (element)(1) : solves ? reciprocal(A_AT(row, row)) : A_AT(row, row);
    element sum[WIDTH];
    UNROLLED for (int j = 0; j < WIDTH; ++j) sum[j] = times_diagonal(x[row][j], diagonal, has_unit_diagonal || solves);
    for (int turn = 0; turn < row; ++turn) {
      const element factor = solves ? -A_AT(row, turn) : A_AT(row, turn);
      UNROLLED for (int j = 0; j < WIDTH; ++j) sum[j] = multiply_add(factor, x[turn][j], sum[j]);
    }
    if (solves) {
      UNROLLED for (int j = 0; j < WIDTH; ++j) x[row][j] = sum[j] = times_diagonal(sum[j], diagonal, has_unit_diagonal);
    }
    UNROLLED for (int j = 0; j < WIDTH; ++j) {
      if (j < width) AT(c, row, first + j) = sum[j];
    }
  }
}

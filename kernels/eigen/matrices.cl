// Passes over matrices of order n.

// The largest real or imaginary part in each row of the lower triangle.
KERNEL_OF(GROUP) measure_rows(ARRAY(const element, a), long lda, int n, ARRAY(real, largest)) {
  const int row = flat_id();
  if (row >= n) return;
  a += a_at + row;
  real most = 0;
  UNROLLED_BY(16) for (int column = 0; column <= row; ++column) {
    most = larger(larger_part(a[column * lda], column == row), most);
  }
  largest[largest_at + row] = most;
}

// a = 2^exponent a with a real diagonal, in the lower triangle, and also in its mirror image if so asked.
KERNEL_OF(GROUP) scale_lower(ARRAY(element, a), long ld, int n, int exponent, int is_mirrored) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (row < column) return;
  a += a_at;
  const element value = real_if(row == column, shifted(a[row + column * ld], exponent));
  if (is_mirrored) a[column + row * ld] = conjugate(value);
  a[row + column * ld] = value;
}

KERNEL_OF(GROUP) gather_columns(ARRAY(const real, from), ARRAY(real, to), long ld, int n, ARRAY(const int, order)) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (column < n) to[to_at + row + column * ld] = from[from_at + row + order[order_at + column] * ld];
}

// to = diag(phases) from
KERNEL_OF(GROUP)
apply_phases(ARRAY(const real, from), ARRAY(element, to), long ld, int n, ARRAY(const element, phases)) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (column < n) to[to_at + row + column * ld] = phases[phases_at + row] * from[from_at + row + column * ld];
}

// Ones where row - column = `diagonal`, and zeros elsewhere down to row - column = `deepest`.
KERNEL_OF(GROUP) set_ones(ARRAY(element, a), long ld, int n, int diagonal, int deepest) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (column < n && row - column <= deepest) a[a_at + row + column * ld] = from_real(row - column == diagonal ? 1 : 0);
}

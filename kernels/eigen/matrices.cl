// Passes over matrices of order n, and the Cholesky factor of a small block.

// The largest magnitude in each row of the lower triangle; infinite for a NaN too.
KERNEL_OF(GROUP) measure_rows(ARRAY(const real, a), long lda, int n, ARRAY(real, largest)) {
  const int row = flat_id();
  if (row >= n) return;
  a += a_at + row;
  real most = 0;
  UNROLLED_BY(16) for (int column = 0; column <= row; ++column) {
    // No built-in functions: with them, PoCL cannot unroll the loop, and prints a warning.
    const real value = a[column * lda], magnitude = value >= 0 ? value : value < 0 ? -value : (real)INFINITY;
    most = magnitude > most ? magnitude : most;
  }
  largest[largest_at + row] = most;
}

// to = 2^exponent from, in the lower triangle, and also in its mirror image if so asked. They may be one matrix.
KERNEL_OF(GROUP)
copy_lower(ARRAY(const real, from), long ld_from, ARRAY(real, to), long ld_to, int n, int exponent, int is_mirrored) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (row < column) return;
  const real value = ldexp(from[from_at + row + column * ld_from], exponent);
  to[to_at + row + column * ld_to] = value;
  if (is_mirrored) to[to_at + column + row * ld_to] = value;
}

KERNEL_OF(GROUP) gather_columns(ARRAY(const real, from), ARRAY(real, to), long ld, int n, ARRAY(const int, order)) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (column < n) to[to_at + row + column * ld] = from[from_at + row + order[order_at + column] * ld];
}

// Completes the Householder vectors under the subdiagonal with their ones and zeros.
KERNEL_OF(GROUP) expose_reflectors(ARRAY(real, a), long ld, int n) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (column < n && row <= column + 1) a[a_at + row + column * ld] = row == column + 1 ? 1 : 0;
}

// One work-group, with a row for each item. The block is positive definite if all `pivots` are positive.
KERNEL_OF(GROUP) factor_block(ARRAY(real, a), long ld, int n, ARRAY(real, pivots)) {
  const int row = get_local_id(0);
  a += a_at;
  real own_pivot = 0;
  for (int column = 0; column < n; ++column) {
    if (row >= column && row < n) {
      // Summed first and subtracted once. Subtracting term by term would round each to the element's last place.
      real squares = 0, products = 0;
      UNROLLED_BY(8) for (int k = 0; k < column; ++k) {
        const real in_pivot_row = a[column + k * ld];
        squares += in_pivot_row * in_pivot_row;
        products += a[row + k * ld] * in_pivot_row;
      }
      const real pivot = a[column + column * ld] - squares, value = a[row + column * ld] - products;
      if (row == column) own_pivot = pivot;
      if (row > column) a[row + column * ld] = value / sqrt(pivot);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
  if (row < n) {
    a[row + row * ld] = sqrt(own_pivot);
    pivots[pivots_at + row] = own_pivot;
  }
}

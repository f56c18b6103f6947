// The passes of the reduction of A x = w B x to standard form. `exponents` are those of a diagonal matrix D of powers
// of two.

// The D for which the diagonal of D B D lies in [1/4, 4). An element that is not positive is left alone, for the
// Cholesky factorisation to refuse.
KERNEL_OF(GROUP) find_exponents(ARRAY(const element, b), long ld, int n, ARRAY(real, exponents)) {
  const int row = flat_id();
  if (row >= n) return;
  const real value = real_part(b[b_at + row + row * ld]);
  exponents[exponents_at + row] = value > 0 ? -((ilogb(value) + 1) / 2) : 0;
}

// The largest exponent in each column of the lower triangle of D A D, which itself may be out of range. A work-group
// has one column.
KERNEL_OF(GROUP)
measure_exponents(ARRAY(const element, a), long ld, int n, ARRAY(const real, exponents), ARRAY(real, largest)) {
  local real shares[GROUP];
  const int column = get_group_id(0), item = get_local_id(0);
  exponents += exponents_at;
  real most = -INFINITY;
  for (int row = column + item; row < n; row += GROUP) {
    const real value = larger_part(a[a_at + row + column * ld], row == column);
    if (value != 0) most = fmax(most, ilogb(value) + exponents[row] + exponents[column]);
  }
  shares[item] = most;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item != 0) return;
  for (int i = 1; i < GROUP; ++i) most = fmax(most, shares[i]);
  largest[largest_at + column] = most;
}

// a = 2^exponent D^left a D^right, in the whole matrix or its lower triangle.
KERNEL_OF(GROUP)
scale_by_diagonal(ARRAY(element, a), long ld, int n, ARRAY(const real, exponents), int left, int right, int exponent,
                  int is_whole) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  if (column >= n || (row < column && !is_whole)) return;
  exponents += exponents_at;
  a += a_at + row + column * ld;
  *a = shifted(*a, exponent + left * (int)exponents[row] + right * (int)exponents[column]);
}

// The lower triangle becomes that of (a + a') / 2.
KERNEL_OF(GROUP) symmetrize(ARRAY(element, a), long ld, int n) {
  const long column = flat_id() / n, row = flat_id() - column * n;
  a += a_at;
  if (row > column) a[row + column * ld] = a[row + column * ld] / 2 + conjugate(a[column + row * ld]) / 2;
}

// The eigenvalues of a tridiagonal matrix, by counting those below a shift. LANES work-items share an eigenvalue, and
// try a shift each. The shifts are multiples of powers of two, so that a simple eigenvalue such as 0 is met exactly.

// How many eigenvalues are below `shift`. squares[i] is that of the element between the rows i - 1 and i.
INLINE int count_below(global const real* diagonal, global const real* squares, int n, real shift) {
  const real least = SMALLEST / (EPSILON * EPSILON);
  real pivot = 1;
  int count = 0;
  UNROLLED_BY(4) for (int i = 0; i < n; ++i) {
    pivot = (diagonal[i] - shift) - squares[i] / pivot;
    pivot = pivot < least && pivot > -least ? least : pivot;
    count += pivot < 0;
  }
  return count;
}

// `table` has the columns `diagonal` and `squares`, and gets the eigenvalues as its third. All lie within `radius`, a
// power of two.
KERNEL_OF(GROUP) bisect(ARRAY(real, table), int n, real radius, int rounds) {
  local int counts[GROUP];
  table += table_at;
  const int item = get_local_id(0), lane = item % LANES, index = flat_id() / LANES;
  real low = -radius, step = 2 * radius;
  for (int round = 0; round < rounds; ++round) {
    step /= LANES;
    counts[item] = count_below(table, table + n, n, low + lane * step);
    barrier(CLK_LOCAL_MEM_FENCE);
    int last = 0;
    for (int other = 1; other < LANES; ++other) last = counts[item - lane + other] <= index ? other : last;
    low += last * step;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0 && index < n) table[2L * n + index] = low;
}

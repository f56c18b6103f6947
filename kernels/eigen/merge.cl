// One level of divide and conquer. Every aligned run of `width` indices, a power of two, is one merge of two halves,
// whose eigenvectors are blocks on the diagonal of Q. The merged ones are Q U.

// The columns of the two tables, each of n rows. lib/eigen/deflation.hpp explains those that the host fills.
enum { POLES, Z, SHARES, OWN_PARTS, SPREADS, WEIGHTS, SCALES, ORIGINS, OFFSETS, EDGES };
enum { COUNTS, CHAINS, ROOTS, RANKS };

#define TABLES ARRAY(real, reals), ARRAY(const int, ints), int n, int width
// The part of a column that belongs to the merge from `start` on.
#define REALS(column) (reals + reals_at + (long)(column)*n + start)
#define INTS(column) (ints + ints_at + (long)(column)*n + start)
// The work-item's merge, and its root or pole k in there.
#define TAKE_ROOT                                              \
  const int start = flat_id() & -width, k = flat_id() - start; \
  if (start + k >= n || k >= INTS(COUNTS)[0]) return;          \
  const Secular f = {REALS(POLES), REALS(Z), INTS(COUNTS)[0]}

KERNEL_OF(GROUP) find_roots(TABLES, int most_iterations) {
  TAKE_ROOT;
  const real2 root = find_root(f, k, most_iterations);
  REALS(ORIGINS)[k] = root.x;
  REALS(OFFSETS)[k] = root.y;
}

KERNEL_OF(GROUP) find_weights(TABLES) {
  TAKE_ROOT;
  REALS(WEIGHTS)[k] = exact_weight(f, REALS(ORIGINS), REALS(OFFSETS), k);
}

// What normalises each root's vector. Its squares add up to the derivative of f with the exact weights.
KERNEL_OF(GROUP) find_scales(TABLES) {
  TAKE_ROOT;
  const Secular exact = {f.poles, REALS(WEIGHTS), f.count};
  const real origin = REALS(ORIGINS)[k], offset = REALS(OFFSETS)[k];
  const real below = sum_terms(exact, origin, offset, 0, k + 1, 1).y;
  const real above = sum_terms(exact, origin, offset, f.count - 1, k, -1).y;
  REALS(SCALES)[k] = 1 / sqrt(below + above);
}

// The work-item's element (i, j) of the merge from `start` on.
#define TAKE_ELEMENT                                                                             \
  const long column = flat_id() / min(width, n);                                                 \
  const int i = flat_id() - column * min(width, n), start = column & -width, j = column - start; \
  if (column >= n || start + i >= n) return

KERNEL_OF(GROUP) form_vectors(TABLES, ARRAY(real, u), long ld) {
  TAKE_ELEMENT;
  const int root = INTS(ROOTS)[j], chain = INTS(CHAINS)[i];
  real value = 0;
  if (root >= 0 && chain >= 0) {
    const real distance = (REALS(POLES)[chain] - REALS(ORIGINS)[root]) - REALS(OFFSETS)[root];
    value = REALS(SHARES)[i] * (REALS(WEIGHTS)[chain] / distance * REALS(SCALES)[root]);
  } else if (i == j) {
    value = REALS(OWN_PARTS)[j];
  } else if (chain >= 0 && chain == INTS(CHAINS)[j] && INTS(RANKS)[i] < INTS(RANKS)[j]) {
    value = REALS(SHARES)[i] * REALS(SPREADS)[j];
  }
  u[u_at + start + i + column * ld] = value;
}

// All merges of a level at once, where they are too small for a GEMM each.
KERNEL_OF(GROUP)
multiply_merges(ARRAY(const real, q), ARRAY(const real, u), ARRAY(real, merged), long ld, int n, int width) {
  TAKE_ELEMENT;
  const int from = start + (i & (width / 2)), end = min(from + width / 2, n);
  q += q_at + start + i;
  u += u_at + (start + j) * ld;
  real sum = 0;
  UNROLLED_BY(4) for (int k = from; k < end; ++k) sum += q[k * ld] * u[k];
  merged[merged_at + start + i + column * ld] = sum;
}

// For the next level: the last row of each first half, and the first row of each second half.
KERNEL_OF(GROUP) gather_edges(ARRAY(const real, q), long ld, int n, int width, ARRAY(real, edges)) {
  const int column = flat_id(), start = column & -width;
  if (column >= n) return;
  const int row = (column & width) == 0 ? min(start + width, n) - 1 : start;
  edges[edges_at + column] = q[q_at + row + column * ld];
}

// Householder tridiagonalisation of the lower triangle, in two launches a column.
//
// The panel starts at column `first`. Its reflectors so far are V, stored under A's subdiagonal, and the matrix to
// their right stands for A - V W' - W V'. The next reflector is v = e + s x, where e is the unit vector of the row
// `pivot`, and x is the rest of column pivot - 1. s needs the norm of x, so multiply_column works with x itself, and
// finish_column applies s. That leaves one global reduction a column, where the textbook order has three.
//
// `sums` holds, in this order: x'V and x'W, interleaved; x'Ae; x'x; and the terms of x'Ax, one for each tile.
// `parts` holds the terms of A x, as columns. The host defines TILE, TEAM (SIDE squared) and FINISHED_ROWS.

#define SIDE 16  // of the square of work-items on a tile
#define SPAN (TILE / SIDE)
#define SLICES (TEAM / FINISHED_ROWS)
#define BATCH 8  // loads in flight

// values[i * stride], summed over i = from, from + skip, ... below count.
INLINE real strided_sum(global const real* values, long stride, int from, int skip, int count) {
  real sum = 0;
  for (; from < count; from += BATCH * skip) {
    real loaded[BATCH];
    UNROLLED for (int i = 0; i < BATCH; ++i) loaded[i] =
        from + i * skip < count ? values[(from + i * skip) * stride] : 0;
    UNROLLED for (int i = 0; i < BATCH; ++i) sum += loaded[i];
  }
  return sum;
}

INLINE real share_of_dot(global const real* x, global const real* y, int from, int n) {
  real sum = 0;
  for (; from < n; from += BATCH * TEAM) {
    real xs[BATCH], ys[BATCH];
    UNROLLED for (int i = 0; i < BATCH; ++i) {
      const int row = from + i * TEAM;
      xs[i] = row < n ? x[row] : 0;
      ys[i] = row < n ? y[row] : 0;
    }
    UNROLLED for (int i = 0; i < BATCH; ++i) sum += xs[i] * ys[i];
  }
  return sum;
}

// The row and column of a triangle's element, counted row by row.
INLINE int2 place_in_triangle(int index) {
  int row = (int)((sqrt(8.0f * index + 1) - 1) / 2);
  if (row * (row + 1) / 2 > index) --row;
  if ((row + 1) * (row + 2) / 2 <= index) ++row;
  return (int2)(row, index - row * (row + 1) / 2);
}

// This item's share of a tile and of its mirror image, times x. `terms` gets SIDE terms for each of the tile's rows,
// then for each of its columns. Returns the share of x'Ax.
INLINE real multiply_tile(global const real* a, long ld, int n, int pivot, int2 tile, local real (*terms)[SIDE + 1]) {
  global const real* x = a + (pivot - 1) * ld;
  const int down = get_local_id(0) % SIDE, across = get_local_id(0) / SIDE;
  const int top = tile.x * TILE + down, left = tile.y * TILE + across;
  real values[SPAN][SPAN], x_of_row[SPAN], x_of_column[SPAN], row_sums[SPAN];
  UNROLLED for (int j = 0; j < SPAN; ++j) {
    UNROLLED for (int i = 0; i < SPAN; ++i) {
      const int row = top + i * SIDE, column = left + j * SIDE;
      values[j][i] = column > pivot && row >= column && row < n ? a[row + column * ld] : 0;
    }
  }
  UNROLLED for (int i = 0; i < SPAN; ++i) {
    const int row = top + i * SIDE, column = left + i * SIDE;
    x_of_row[i] = row > pivot && row < n ? x[row] : 0;
    x_of_column[i] = column > pivot && column < n ? x[column] : 0;
    if (row == column) values[i][i] /= 2;  // it is in both images
    row_sums[i] = 0;
  }
  real quadratic = 0;
  UNROLLED for (int j = 0; j < SPAN; ++j) {
    real column_sum = 0;
    UNROLLED for (int i = 0; i < SPAN; ++i) {
      row_sums[i] += values[j][i] * x_of_column[j];
      column_sum += values[j][i] * x_of_row[i];
    }
    terms[TILE + across + j * SIDE][down] = column_sum;
    quadratic += column_sum * x_of_column[j];
  }
  UNROLLED for (int i = 0; i < SPAN; ++i) terms[down + i * SIDE][across] = row_sums[i];
  return 2 * quadratic;
}

// A work-group for each element of `sums`.
KERNEL_OF(TEAM)
multiply_column(ARRAY(const real, a), ARRAY(const real, w), ARRAY(real, parts), ARRAY(real, sums), long ld, int n,
                int first, int pivot) {
  local real terms[2 * TILE][SIDE + 1], shares[TEAM], subtotals[SIDE];
  a += a_at;
  const int item = get_local_id(0), group = get_group_id(0), in_panel = 2 * (pivot - 1 - first), dots = in_panel + 2;
  const int first_tile = pivot / TILE;
  // The tiles' order alternates, so that a column starts with those that the previous one left in the cache.
  const int index = pivot % 2 == 0 ? group - dots : (int)get_num_groups(0) - 1 - group;
  const int2 place = place_in_triangle(group < dots ? 0 : index);
  if (group < dots) {
    global const real* y = group >= in_panel ? a + (pivot + in_panel - group) * ld
                           : group % 2 == 0  ? a + (first + group / 2) * ld
                                             : w + w_at + group / 2 * ld;
    shares[item] = share_of_dot(a + (pivot - 1) * ld, y, pivot + 1 + item, n);
  } else {
    shares[item] = multiply_tile(a, ld, n, pivot, place + first_tile, terms);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  real sum = 0;
  if (item >= TEAM - SIDE) {
    UNROLLED for (int i = 0; i < SIDE; ++i) sum += shares[i * SIDE + item % SIDE];
    subtotals[item % SIDE] = sum;
  } else if (item < 2 * TILE && group >= dots) {
    UNROLLED for (int i = 0; i < SIDE; ++i) sum += terms[item][i];
    const bool is_mirror = item >= TILE;
    const int row = (first_tile + (is_mirror ? place.y : place.x)) * TILE + item % TILE;
    if (row < n) parts[parts_at + row + (is_mirror ? place.x + 1 : place.y) * ld] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    real total = 0;
    UNROLLED for (int i = 0; i < SIDE; ++i) total += subtotals[i];
    sums[sums_at + group] = total;
  }
}

// Leaves `kept` terms with the same sum, since every work-group of finish_column reads them all.
KERNEL_OF(GROUP) fold_sums(ARRAY(real, sums), int from, int count, int kept) {
  const int item = flat_id();
  sums += sums_at + from;
  if (item < kept) sums[item] = strided_sum(sums, 1, item, kept, count);
}

// With B = A - V W' - W V'.
typedef struct {
  real product;        // a row's element of B x
  real column;         // and of B e
  real pivot_product;  // e'B x
  real pivot_column;   // e'B e
  real quadratic;      // x'B x
} Terms;

INLINE void subtract_panel(Terms* terms, global const real* v, global const real* w, global const real* sums, long ld,
                           int width, int pivot, int row, int slice) {
  const bool has_quadratic = get_local_id(0) % FINISHED_ROWS == 0;
  UNROLLED_BY(2) for (int k = slice; k < width; k += SLICES) {
    const real v_row = v[row + k * ld], v_pivot = v[pivot + k * ld], xv = sums[2 * k];
    const real w_row = w[row + k * ld], w_pivot = w[pivot + k * ld], xw = sums[2 * k + 1];
    terms->product -= v_row * xw + w_row * xv;
    terms->column -= v_row * w_pivot + w_row * v_pivot;
    terms->pivot_product -= v_pivot * xw + w_pivot * xv;
    terms->pivot_column -= 2 * v_pivot * w_pivot;
    if (has_quadratic) terms->quadratic -= 2 * xv * xw;
  }
}

INLINE void add_terms(Terms* sum, local const Terms* more) {
  sum->product += more->product;
  sum->column += more->column;
  sum->pivot_product += more->pivot_product;
  sum->pivot_column += more->pivot_column;
  sum->quadratic += more->quadratic;
}

// Stores v and its column of W, and brings column `pivot` up to date. `band` gets the diagonal, and the subdiagonal as
// its second column. A work-group has FINISHED_ROWS rows, from the pivot on, with SLICES items on each.
KERNEL_OF(TEAM)
finish_column(ARRAY(real, a), ARRAY(real, w), ARRAY(const real, parts), ARRAY(const real, sums), ARRAY(real, band),
              long ld, int n, int first, int pivot, int part_count, int sum_count) {
  local Terms shares[TEAM];
  local real quadratics[FINISHED_ROWS];
  a += a_at, w += w_at, sums += sums_at, band += band_at;
  const int item = get_local_id(0), slice = item / FINISHED_ROWS, width = pivot - 1 - first;
  const int own_row = pivot + get_group_id(0) * FINISHED_ROWS + item % FINISHED_ROWS, row = min(own_row, n - 1);
  const bool is_writer = slice == 0 && own_row < n;
  global real* x = a + (pivot - 1) * ld;
  global real* next = a + pivot * ld;

  Terms terms = {0, 0, 0, 0, 0};
  const real alpha = x[pivot], squares = sums[2 * width + 1], x_row = is_writer ? x[row] : 0;
  if (is_writer) terms = (Terms){0, next[row], sums[2 * width], next[pivot], 0};
  terms.product = strided_sum(parts + parts_at + row, ld, slice, SLICES, part_count);
  terms.quadratic = strided_sum(sums + 2 * width + 2, 1, item, TEAM, sum_count);
  subtract_panel(&terms, a + first * ld, w, sums, ld, width, pivot, row, slice);
  shares[item] = terms;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice == 0) {
    UNROLLED for (int i = 1; i < SLICES; ++i) add_terms(&terms, &shares[item + i * FINISHED_ROWS]);
    quadratics[item] = terms.quadratic;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!is_writer) return;
  real quadratic = 0;
  UNROLLED for (int i = 0; i < FINISHED_ROWS; ++i) quadratic += quadratics[i];

  // The matrix was scaled to a norm of 1 or more, so an x whose squares may have underflowed is far below rounding.
  const bool is_zero = squares < SMALLEST / (EPSILON * EPSILON);
  const real beta = is_zero ? -alpha : -copysign(sqrt(alpha * alpha + squares), alpha);
  const real tau = is_zero ? 2 : (beta - alpha) / beta, s = is_zero ? 0 : 1 / (alpha - beta);
  const real gamma = -tau * tau / 2 * (terms.pivot_column + s * (2 * terms.pivot_product + s * quadratic));
  const real w_pivot = tau * (terms.pivot_column + s * terms.pivot_product) + gamma;
  if (row == pivot) {
    band[pivot] = terms.pivot_column - 2 * w_pivot;
    band[ld + pivot - 1] = beta;
    return;
  }
  const real v_row = s * x_row, w_row = tau * (terms.column + s * terms.product) + gamma * v_row;
  x[row] = v_row;
  w[row + width * ld] = w_row;
  next[row] = terms.column - v_row * w_pivot - w_row;
}

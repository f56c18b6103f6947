// The Cholesky factorisation of a panel of up to TILE columns, in one launch.
//
// A work-group has one tile of the panel, and also a copy of the tile on the diagonal, which every group factors for
// itself. Both stay in registers, and the columns are eliminated as in L D L', with one barrier each. The square roots
// come last, so that no step waits for them.

#define TINY (SMALLEST / EPSILON)

// Rows and columns beyond the matrix are those of the identity.
INLINE element padded(global const element* a, long ld, int rows, int width, int row, int column) {
  return row >= column && row < rows && column < width ? a[row + column * ld] : from_real(row == column ? 1 : 0);
}

// The matrix is positive definite if all `pivots` are positive. Other groups may still be reading the tile on the
// diagonal, so its factor goes into the upper triangle, transposed, until place_blocks.
KERNEL_OF(TEAM) factor_panel(ARRAY(element, a), long ld, int rows, int width, ARRAY(real, pivots)) {
  local element shown[2][2 * TILE];
  local real found[TILE];
  a += a_at;
  const int item = get_local_id(0), down = item % SIDE, across = item / SIDE, top = get_group_id(0) * TILE + down;
  element head[SPAN][SPAN], own[SPAN][SPAN];
  UNROLLED for (int j = 0; j < SPAN; ++j) {
    UNROLLED for (int i = 0; i < SPAN; ++i) {
      head[j][i] = padded(a, ld, rows, width, down + i * SIDE, across + j * SIDE);
      own[j][i] = padded(a, ld, rows, width, top + i * SIDE, across + j * SIDE);
    }
  }
  UNROLLED for (int j = 0; j < SPAN; ++j) {
    ROLLED for (int turn = 0; turn < SIDE; ++turn) {
      local element* column = shown[turn % 2];
      if (across == turn) {
        UNROLLED for (int i = 0; i < SPAN; ++i) {
          if (i >= j) column[down + i * SIDE] = head[j][i];
          column[TILE + down + i * SIDE] = own[j][i];
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      const real pivot = real_part(column[turn + j * SIDE]);
      if (item == 0) found[turn + j * SIDE] = pivot;
      // At the ends of the range, the pivot's own reciprocal would be infinite or subnormal.
      const real scale = pivot < TINY ? 1 / TINY : pivot > 1 / TINY ? TINY : 1, reciprocal = -1 / (pivot * scale);
      UNROLLED for (int k = 0; k < SPAN; ++k) {
        if (k < j || (k == j && across <= turn)) continue;
        const element factor = conjugate(column[across + k * SIDE]) * scale * reciprocal;
        UNROLLED for (int i = 0; i < SPAN; ++i) {
          if (i >= k) head[k][i] = multiply_add(column[down + i * SIDE], factor, head[k][i]);
          own[k][i] = multiply_add(column[TILE + down + i * SIDE], factor, own[k][i]);
        }
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_group_id(0) == 0 && item < width) pivots[pivots_at + item] = found[item];
  UNROLLED for (int j = 0; j < SPAN; ++j) {
    const int column = across + j * SIDE;
    const real root = sqrt(found[column]);
    UNROLLED for (int i = 0; i < SPAN; ++i) {
      const int row = top + i * SIDE;
      if (row > column && row < rows) a[row < TILE ? column + row * ld : row + column * ld] = own[j][i] / root;
    }
  }
}

// Completes the factor with the tiles on its diagonal. There are TILE items for each column.
KERNEL_OF(GROUP) place_blocks(ARRAY(element, a), long ld, int n, ARRAY(const real, pivots)) {
  const long column = flat_id() / TILE, row = column / TILE * TILE + flat_id() % TILE;
  if (row < column || row >= n) return;
  a += a_at;
  a[row + column * ld] = row == column ? from_real(sqrt(pivots[pivots_at + row])) : a[column + row * ld];
}

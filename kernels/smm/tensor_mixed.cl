// A stack of mixed shapes on tensor cores. A team of `team` warps takes one entry and deals out its tiles.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(STACK_ARGUMENTS, long team_size) {
  OPEN_ARRAYS();
  const uint team = team_size;
  const uint warp = warp_id();
  if (warp / team >= size) return;
  const product p = read_product(stack, warp / team);
  const uint tiles_m = CEIL_DIV(p.m, FRAGMENT * TILE_M), tiles = tiles_m * CEIL_DIV(p.n, FRAGMENT * TILE_N);

  tile sum = {{{{{0}}}}};
  ROLLED for (uint t = warp % team; t < tiles; t += team) {
    const int row = t % tiles_m * FRAGMENT * TILE_M, column = t / tiles_m * FRAGMENT * TILE_N;
    const int rows = p.m - row, columns = p.n - column;
    global const element* from_a = a + p.a + (long)lane_depth() * p.m + row + lane_row();
    global const element* from_b =
        b + p.b + (long)lane_depth() * p.b_stride_k + (long)(column + lane_column()) * p.b_stride_n;
    ROLLED for (int k = 0; k < p.k; k += SLICE * DEPTH) {
      slice slices[DEPTH];
      UNROLLED for (int d = 0; d < DEPTH; ++d) {
        const bool inside = k + SLICE * d + lane_depth() < p.k;
        LOAD_FRAGMENTS(slices[d].a, TILE_M, from_a, 1, inside ? rows - lane_row() : 0, false);
        LOAD_FRAGMENTS(slices[d].b, TILE_N, from_b, p.b_stride_n, inside ? columns - lane_column() : 0, false);
        from_a += (long)SLICE * p.m;
        from_b += (long)SLICE * p.b_stride_k;
      }
      multiply_slices(&sum, slices, CEIL_DIV(p.k - k, SLICE), rows, columns);
    }
    flush_tile(&sum, c + p.c + column * p.m + row, p.m, rows, columns);
  }
}

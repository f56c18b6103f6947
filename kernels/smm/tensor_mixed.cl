// Any stack on tensor cores. The host does not know the extents, so the kernel balances the work by itself.
//
// A team of warps shares 32 consecutive entries. A product's tasks (its tiles, times its pieces along K) go round the
// team, and each entry starts at a later warp than the one before. So a warp gets neighbouring small products, which
// share their A-block or C-block, and a large product is spread over the team.

INLINE uint lanes_with(bool condition) {
  uint lanes;
  __asm__ volatile("{.reg .pred p; setp.ne.s32 p,%1,0; vote.sync.ballot.b32 %0,p,-1;}"
                   : "=r"(lanes)
                   : "r"((int)condition));
  return lanes;
}

INLINE int lowest_lane(uint lanes) { return 31 - clz(lanes & -lanes); }

INLINE uint tile_count(product p) {
  return CEIL_DIV((uint)p.m, FRAGMENT * TILE_M) * CEIL_DIV((uint)p.n, FRAGMENT * TILE_N);
}

// `a` and `b` point to this lane's first elements.
INLINE void multiply_piece(tile* sum, global const element* a, int a_stride_k, global const element* b, int b_stride_k,
                           int b_stride_n, int rows, int columns, int length) {
  ROLLED for (int left = length; left > 0; left -= SLICE * DEPTH) {
    slice slices[DEPTH];
    UNROLLED for (int d = 0; d < DEPTH; ++d) {
      const bool inside = SLICE * d + lane_depth() < left;
      LOAD_FRAGMENTS(slices[d].a, TILE_M, a, 1, inside ? rows - lane_row() : 0, false);
      LOAD_FRAGMENTS(slices[d].b, TILE_N, b, b_stride_n, inside ? columns - lane_column() : 0, false);
      a += (long)SLICE * a_stride_k;
      b += (long)SLICE * b_stride_k;
    }
    multiply_slices(sum, slices, CEIL_DIV(left, SLICE), rows, columns);
  }
}

// flush_tile() for a tile that the block may fill only in part: fragments outside the block are passed over.
INLINE void flush_scaled(tile* sum, global element* c, int leading, int rows, int columns, double alpha_x,
                         double alpha_y) {
  c += (long)lane_depth() * leading + lane_row();
  UNROLLED for (int j = 0; j < TILE_N; ++j) {
    if (FRAGMENT * j >= columns) break;
    UNROLLED for (int half_j = 0; half_j < 2; ++half_j, c += 4L * leading) {
      const int rows_left = FRAGMENT * j + 4 * half_j + lane_depth() < columns ? rows - lane_row() : 0;
      UNROLLED for (int i = 0; i < TILE_M; ++i) {
        SCALE(double, sum->part[0][j][i][half_j], sum->part[PARTS - 1][j][i][half_j]);
        UNROLLED for (int p = 0; p < PARTS; ++p) {
          add_real_if(FRAGMENT * i < rows_left, (global real*)(c + FRAGMENT * i) + p, (real)sum->part[p][j][i][half_j]);
        }
      }
    }
  }
  *sum = (tile){{{{{0}}}}};
}

// `team_size` is a power of two.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(STACK_ARGUMENTS, long team_size,
                                                                        MIXED_ARGUMENTS) {
  OPEN_ARRAYS();
  const uint team = team_size, first = (warp_id() >> (31 - clz(team))) * WARP;
  if (first >= size) return;
  const product mine = read_product(stack, min(first + lane_id(), (uint)size - 1), M, N, K);
  const uint my_tiles = first + lane_id() >= size || is_empty(mine) ? 0 : tile_count(mine);
  const uint my_pieces = my_tiles > 0 ? piece_count(mine.k, my_tiles, team) : 0;
  const uint my_task = (warp_id() - lane_id() * team / WARP) & (team - 1);

  tile sum = {{{{{0}}}}};
  ROLLED for (uint entries = lanes_with(my_task < my_tiles * my_pieces); entries != 0;) {
    const int entry = lowest_lane(entries);
    entries &= entries - 1;
    const product p = {from_lane(mine.m, entry), from_lane(mine.n, entry), from_lane(mine.k, entry),
                       from_lane(mine.a, entry), from_lane(mine.b, entry), from_lane(mine.c, entry)};
    const uint tiles = tile_count(p), tiles_m = CEIL_DIV((uint)p.m, FRAGMENT * TILE_M);
    const uint pieces = from_lane(my_pieces, entry);
    const bool has_same_c_next = from_lane(mine.c, lowest_lane(entries)) == p.c && entries != 0;
    ROLLED for (uint task = from_lane(my_task, entry); task < tiles * pieces; task += team) {
      // Most products are one task, and skip the divisions.
      uint t = task;
      int start = 0, end = p.k, row = 0, column = 0;
      if (pieces > 1) {
        t = task % tiles;
        start = piece_start(p.k, task / tiles, pieces), end = piece_start(p.k, task / tiles + 1, pieces);
      }
      if (t > 0) row = t % tiles_m * FRAGMENT * TILE_M, column = t / tiles_m * FRAGMENT * TILE_N;
      const int b_stride_k = B_STRIDE_K_OF(p), b_stride_n = B_STRIDE_N_OF(p), k = start + lane_depth();
      multiply_piece(&sum, a + p.a + (long)k * p.m + row + lane_row(), p.m,
                     b + p.b + (long)k * b_stride_k + (long)(column + lane_column()) * b_stride_n, b_stride_k,
                     b_stride_n, p.m - row, p.n - column, end - start);
      if (tiles > 1 || !has_same_c_next)
        flush_scaled(&sum, c + p.c + column * p.m + row, p.m, p.m - row, p.n - column, alpha_x, alpha_y);
    }
  }
}

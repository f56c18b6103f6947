// A stack of one shape on tensor cores. A team of warps, one per tile of C, takes a share of consecutive
// entries and adds its sum to C whenever the C-block changes. Work-groups are large, so that neighbouring
// entries, which share A-blocks, meet in one L1 cache. DEPTH slices along K are loaded before any is used.
#define TILES_M CEIL_DIV(M, FRAGMENT* TILE_M)
#define TILES_N CEIL_DIV(N, FRAGMENT* TILE_N)
#define IS_CONFLICT_PRONE(leading) (sizeof(element) == 8 && (leading) % 16 == 0)

INLINE void multiply_blocks(tile* sum, global const element* a, global const element* b, int rows,
                            int columns AND_EXTENTS) {
  ROLLED for (int k = 0; k < K; k += SLICE * DEPTH) {
    slice slices[DEPTH];
    UNROLLED for (int d = 0; d < DEPTH; ++d) {
      const int p = k + SLICE * d;
      const bool inside = K % (SLICE * DEPTH) == 0 || SLICE * d + SLICE <= K % (SLICE * DEPTH) || p + lane_depth() < K;
      LOAD_FRAGMENTS(slices[d].a, TILE_M, a + p * M, 1, inside ? rows - lane_row() : 0, IS_CONFLICT_PRONE(M));
      LOAD_FRAGMENTS(slices[d].b, TILE_N, b + p * B_STRIDE_K, B_STRIDE_N, inside ? columns - lane_column() : 0,
                     B_TRANSPOSED && IS_CONFLICT_PRONE(N));
    }
    multiply_slices(sum, slices, DEPTH, FRAGMENT * TILE_M, FRAGMENT * TILE_N);
  }
}

// `division` is 256 times a team's share, plus the number of warps that work in each group.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(STACK_ARGUMENTS, long division AND_EXTENTS) {
  OPEN_ARRAYS();
  const long share = division >> 8;
  const uint active = division & 255, in_group = (uint)get_local_id(0) / WARP;
  if (in_group >= active) return;
  const uint warp = (uint)get_group_id(0) * active + in_group;
  const uint team = warp / (TILES_M * TILES_N), begin = first_entry(team, share, size),
             end = first_entry(team + 1, share, size);
  const int row = warp % TILES_M * FRAGMENT * TILE_M, column = warp / TILES_M % TILES_N * FRAGMENT * TILE_N;
  const int rows = M % (FRAGMENT * TILE_M) ? M - row : FRAGMENT * TILE_M,
            columns = N % (FRAGMENT * TILE_N) ? N - column : FRAGMENT * TILE_N;
  a += lane_depth() * M + row + lane_row();
  b += lane_depth() * B_STRIDE_K + (column + lane_column()) * B_STRIDE_N;
  c += column * M + row;

  tile sum = {{{{{0}}}}};
  // Each lane reads one entry of the stack, and the warp then goes through those in turn.
  ROLLED for (uint first = begin; first < end; first += WARP) {
    const int count = min((uint)WARP, end - first);
    global const int* mine = stack + 3L * (first + min(lane_id(), count - 1));
    const int my_a = mine[0], my_b = mine[1], my_c = mine[2];
    ROLLED for (int entry = 0; entry < count; ++entry) {
      multiply_blocks(&sum, a + from_lane(my_a, entry), b + from_lane(my_b, entry), rows, columns AND_PASS_EXTENTS);
      const int target = from_lane(my_c, entry), next = from_lane(my_c, entry + 1);
      if (entry + 1 == count || next != target) flush_tile(&sum, c + target, M, rows, columns);
    }
  }
}

// Any stack on any GPU. A team of work-items takes one entry, and deals out its tiles and their pieces along K.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(STACK_ARGUMENTS, long team_size,
                                                                        MIXED_ARGUMENTS) {
  OPEN_ARRAYS();
  const uint team = team_size;
  const uint item = get_global_id(0);
  if (item / team >= size) return;
  const product p = read_product(stack, item / team, M, N, K);
  if (is_empty(p)) return;
  const uint tiles = tile_count(p.m, p.n), pieces = piece_count(p.k, tiles, team);
  const int b_stride_k = B_STRIDE_K_OF(p);

  tile sum = {{{0}}};
  ROLLED for (uint task = item % team; task < tiles * pieces; task += team) {
    const placement at = place_tile(p.m, p.n, task % tiles);
    const int start = piece_start(p.k, task / tiles, pieces), end = piece_start(p.k, task / tiles + 1, pieces);
    multiply_tile(&sum, at, a + p.a + start * p.m, b + p.b + start * b_stride_k, end - start, b_stride_k,
                  B_STRIDE_N_OF(p));
    UNROLLED for (int j = 0; j < TILE_N; ++j) {
      UNROLLED for (int i = 0; i < TILE_M; ++i) sum.value[j][i] = scaled(sum.value[j][i], alpha_x, alpha_y);
    }
    flush_tile(&sum, at, c + p.c);
  }
}

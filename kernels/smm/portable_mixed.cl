// A stack of mixed shapes on any GPU. A team of `team` work-items takes one entry and deals out its tiles.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(STACK_ARGUMENTS, long team_size) {
  OPEN_ARRAYS();
  const uint team = team_size;
  const uint item = get_global_id(0);
  if (item / team >= size) return;
  const product p = read_product(stack, item / team);

  tile sum = {{{0}}};
  ROLLED for (uint t = item % team; t < tile_count(p.m, p.n); t += team) {
    const placement at = place_tile(p.m, p.n, t);
    multiply_tile(&sum, at, a + p.a, b + p.b, p.k, p.b_stride_k, p.b_stride_n);
    flush_tile(&sum, at, c + p.c);
  }
}

// A stack of one shape on any GPU. A team of work-items, one per tile of C, takes a share of consecutive
// entries and adds its sum to C whenever the C-block changes.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(STACK_ARGUMENTS, long share AND_EXTENTS) {
  OPEN_ARRAYS();
  const uint item = get_global_id(0), team = tile_count(M, N);
  const uint begin = first_entry(item / team, share, size), end = first_entry(item / team + 1, share, size);
  if (begin >= end) return;
  const placement at = place_tile(M, N, item % team);

  tile sum = {{{0}}};
  int3 next = vload3(begin, stack);
  ROLLED for (uint entry = begin; entry < end; ++entry) {
    const int3 now = next;
    next = vload3(min(entry + 1, end - 1), stack);
    multiply_tile(&sum, at, a + now.x, b + now.y, K, B_STRIDE_K, B_STRIDE_N);
    if (entry + 1 == end || next.z != now.z) flush_tile(&sum, at, c + now.z);
  }
}

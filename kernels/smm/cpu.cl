// A stack of one shape on a CPU. Each of `workers` work-items computes the entries whose C-blocks it owns.
// A tile stays in registers over a run of equal C, as long as the run's operands fit the L1 cache.
#define ROWS (M * PARTS)
#define IS_ONE_TILE (ROWS <= TILE_M * LANES && N <= TILE_N)
#define LONGEST_RUN (IS_ONE_TILE ? WINDOW : 1 + 16384 / ((M + N) * (long)K * sizeof(element)))
// With few tiles, each gets code of its own, in which every address is a constant.
#if defined(M) && CEIL_DIV(ROWS, TILE_M * LANES) * CEIL_DIV(N, TILE_N) <= 8
#define TILE_LOOP UNROLLED
#else
#define TILE_LOOP ROLLED
#endif

INLINE void multiply_run(global const int* stack, const int* own, int count, int ahead, global const element* a,
                         global const element* b, global element* c AND_EXTENTS) {
  TILE_LOOP for (int column = 0; column < N; column += TILE_N) {
    TILE_LOOP for (int row = 0; row < ROWS; row += TILE_M * LANES) {
      tile sum;
      clear_tile(&sum);
      ROLLED for (int e = 0; e < count; ++e) {
        if (PREFETCH && row == 0 && column == 0 && e + PREFETCH < ahead) {
          prefetch_block(a + stack[3 * own[e + PREFETCH]], M * K);
          prefetch_block(b + stack[3 * own[e + PREFETCH] + 1], K * N);
        }
        global const int* entry = stack + 3 * own[e];
        multiply_tile(&sum, ROWS, N, row, column, a + entry[0], b + entry[1], K, B_STRIDE_K, B_STRIDE_N);
      }
      add_tile(&sum, ROWS, N, row, column, c);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(STACK_ARGUMENTS, long workers AND_EXTENTS) {
  OPEN_ARRAYS();
  int own[WINDOW];
  for (long left = size; left > 0; left -= WINDOW, stack += 3 * WINDOW) {
    const int count = find_own_entries(own, stack + 2, 3, LESSER(left, WINDOW), workers);
    for (int first = 0, last = 1; first < count; first = last++) {
      const int target = stack[3 * own[first] + 2];
      while (last < count && last - first < LONGEST_RUN && stack[3 * own[last] + 2] == target) ++last;
      if (PREFETCH && last < count) prefetch_block(c + stack[3 * own[last] + 2], M * N);
      multiply_run(stack, own + first, last - first, count - first, a, b, c + target AND_PASS_EXTENTS);
    }
  }
}

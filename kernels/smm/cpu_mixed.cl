// A stack of mixed shapes on a CPU. Each of `workers` work-items computes the entries whose C-blocks it owns.

INLINE void multiply_without_vectors(product p, global const element* a, global const element* b, global element* c) {
  for (int j = 0; j < p.n; ++j) {
    for (int i = 0; i < p.m; ++i) {
      element sum = 0;
      for (int l = 0; l < p.k; ++l) sum = multiply_add(a[l * p.m + i], b[l * p.b_stride_k + j * p.b_stride_n], sum);
      c[j * p.m + i] += sum;
    }
  }
}

INLINE void multiply_by_tiles(product p, global const element* a, global const element* b, global element* c) {
  const int rows = p.m * PARTS;
  ROLLED for (int column = 0; column < p.n; column += TILE_N) {
    ROLLED for (int row = 0; row < rows; row += TILE_M * LANES) {
      tile sum;
      clear_tile(&sum);
      multiply_tile(&sum, rows, p.n, row, column, a, b, p.k, p.b_stride_k, p.b_stride_n);
      add_tile(&sum, rows, p.n, row, column, c);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(STACK_ARGUMENTS, long workers) {
  OPEN_ARRAYS();
  int own[WINDOW];
  for (long left = size; left > 0; left -= WINDOW, stack += 6 * WINDOW) {
    const int count = find_own_entries(own, stack + 5, 6, LESSER(left, WINDOW), workers);
    for (int e = 0; e < count; ++e) {
      const product p = read_product(stack, own[e]);
      if (p.m * PARTS < LANES) {
        multiply_without_vectors(p, a + p.a, b + p.b, c + p.c);
      } else {
        multiply_by_tiles(p, a + p.a, b + p.b, c + p.c);
      }
    }
  }
}

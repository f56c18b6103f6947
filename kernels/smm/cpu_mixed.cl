// Any stack on a CPU. Each of `workers` work-items computes the entries whose C-blocks it owns.

INLINE void multiply_without_vectors(product p, global const element* a, global const element* b, global element* c,
                                     int transposed_up_to, real alpha_x, real alpha_y) {
  const int b_stride_k = B_STRIDE_K_OF(p), b_stride_n = B_STRIDE_N_OF(p);
  for (int j = 0; j < p.n; ++j) {
    for (int i = 0; i < p.m; ++i) {
      element sum = 0;
      for (int l = 0; l < p.k; ++l) sum = multiply_add(a[l * p.m + i], b[l * b_stride_k + j * b_stride_n], sum);
      c[j * p.m + i] += scaled(sum, alpha_x, alpha_y);
    }
  }
}

INLINE void multiply_by_tiles(product p, global const element* a, global const element* b, global element* c,
                              int transposed_up_to, real alpha_x, real alpha_y) {
  const int rows = p.m * PARTS;
  ROLLED for (int column = 0; column < p.n; column += TILE_N) {
    ROLLED for (int row = 0; row < rows; row += TILE_M * LANES) {
      tile sum;
      clear_tile(&sum);
      multiply_tile(&sum, rows, p.n, row, column, a, b, p.k, B_STRIDE_K_OF(p), B_STRIDE_N_OF(p));
      UNROLLED for (int j = 0; j < TILE_N; ++j) {
        UNROLLED for (int i = 0; i < TILE_M; ++i) SCALE(vector, sum.part[0][j][i], sum.part[PARTS - 1][j][i]);
      }
      add_tile(&sum, rows, p.n, row, column, c);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply_any(STACK_ARGUMENTS, long workers,
                                                                        MIXED_ARGUMENTS) {
  OPEN_ARRAYS();
  int own[WINDOW];
  for (long left = size; left > 0; left -= WINDOW, stack += ENTRY_LENGTH * WINDOW) {
    const int count = find_own_entries(own, stack + ENTRY_LENGTH - 1, ENTRY_LENGTH, LESSER(left, WINDOW), workers);
    for (int e = 0; e < count; ++e) {
      const product p = read_product(stack, own[e], M, N, K);
      if (is_empty(p)) continue;
      if (p.m * PARTS < LANES) {
        multiply_without_vectors(p, a + p.a, b + p.b, c + p.c, transposed_up_to, alpha_x, alpha_y);
      } else {
        multiply_by_tiles(p, a + p.a, b + p.b, c + p.c, transposed_up_to, alpha_x, alpha_y);
      }
    }
  }
}

// A work-item's tile of C on any GPU: TILE_M by TILE_N elements in registers. They lie `lanes_m` rows and
// `lanes_n` columns apart, so that neighbouring work-items touch neighbouring memory. The caches do the
// sharing of operands: there is no local memory, barrier or sub-group.

typedef struct {
  element value[TILE_N][TILE_M];
} tile;

typedef struct {
  int m, n, lanes_m, lanes_n, row, column;
} placement;

INLINE uint tile_count(int m, int n) { return CEIL_DIV(m, TILE_M) * CEIL_DIV(n, TILE_N); }

INLINE placement place_tile(int m, int n, uint index) {
  const uint lanes_m = CEIL_DIV(m, TILE_M), lanes_n = CEIL_DIV(n, TILE_N);
  const placement at = {m, n, lanes_m, lanes_n, index % lanes_m, index / lanes_m};
  return at;
}

// The first test is a constant where the shape is.
INLINE bool has_row(placement at, int i) { return (i + 1) * at.lanes_m <= at.m || at.row + i * at.lanes_m < at.m; }
INLINE bool has_column(placement at, int j) {
  return (j + 1) * at.lanes_n <= at.n || at.column + j * at.lanes_n < at.n;
}

INLINE void multiply_tile(tile* sum, placement at, global const element* a, global const element* b, int k,
                          int b_stride_k, int b_stride_n) {
  a += at.row;
  b += at.column * b_stride_n;
  UNROLLED_BY(DEPTH) for (int p = 0; p < k; ++p, a += at.m, b += b_stride_k) {
    element x[TILE_M], y[TILE_N];
    UNROLLED for (int i = 0; i < TILE_M; ++i) x[i] = has_row(at, i) ? a[i * at.lanes_m] : (element)0;
    UNROLLED for (int j = 0; j < TILE_N; ++j) y[j] = has_column(at, j) ? b[j * at.lanes_n * b_stride_n] : (element)0;
    UNROLLED for (int j = 0; j < TILE_N; ++j) {
      UNROLLED for (int i = 0; i < TILE_M; ++i) sum->value[j][i] = multiply_add(x[i], y[j], sum->value[j][i]);
    }
  }
}

// Adds the tile to the block at `c`, and clears it.
INLINE void flush_tile(tile* sum, placement at, global element* c) {
  c += at.column * at.m + at.row;
  UNROLLED for (int j = 0; j < TILE_N; ++j) {
    UNROLLED for (int i = 0; i < TILE_M; ++i) {
      add_element_if(has_row(at, i) && has_column(at, j), c + j * at.lanes_n * at.m + i * at.lanes_m, sum->value[j][i]);
      sum->value[j][i] = 0;
    }
  }
}

// What all variants of C = alpha A B + beta C share: the arguments, and which tile a work-group computes.
// The host defines TILE_M and TILE_N. C is column-major, and B is passed transposed, so that both operands have
// k columns. Only the elements with lowest <= i - j <= highest are written.
// With k cut into slices, slice s writes to the s-th of several matrices C that lie behind each other.

#define GEMM_ARGUMENTS                                                                                                 \
  MATRIX_ARGUMENT(const, a), MATRIX_ARGUMENT(const, b), global element *c_buffer, long c_offset, long c_stride, int m, \
      int n, int k, int slice_depth, SCALAR_ARGUMENT(alpha), SCALAR_ARGUMENT(beta), int lowest, int highest, int flags

typedef struct {
  global const element* first;
  long row_stride, column_stride;
  int rows;
} operand;

typedef struct {
  operand a, b;
  global element* c;
  long c_stride;
  int depth;                      // 0 if the tile lies outside the band
  int lowest, highest, diagonal;  // as differences of the tile's own indices
  element alpha, beta;
  int flags;
} tile_job;

INLINE int near_tile(long difference) { return (int)max(-4096L, min(difference, 4096L)); }

// Tiles are walked in strips of a few rows, so that those which run together share their operands in the cache.
INLINE tile_job locate_tile(GEMM_ARGUMENTS) {
  const uint strip = 8, tiles_m = CEIL_DIV((uint)m, TILE_M), tiles_n = CEIL_DIV((uint)n, TILE_N);
  const uint slice = (uint)get_group_id(0) / (tiles_m * tiles_n), tile = (uint)get_group_id(0) % (tiles_m * tiles_n);
  const uint first = tile / (strip * tiles_n) * strip, within = tile % (strip * tiles_n);
  const uint height = min(strip, tiles_m - first);
  const int row = (first + within % height) * TILE_M, column = within / height * TILE_N, start = slice * slice_depth;
  const long shift = (long)column - row;
  tile_job job = {{&AT(a, row, start), a_row_stride, a_column_stride, min(m - row, TILE_M)},
                  {&AT(b, column, start), b_row_stride, b_column_stride, min(n - column, TILE_N)},
                  c_buffer + c_offset + row + (column + (long)slice * n) * c_stride,
                  c_stride,
                  min(slice_depth, k - start),
                  near_tile(lowest + shift),
                  near_tile(highest + shift),
                  near_tile(shift),
                  SCALAR(alpha),
                  SCALAR(beta),
                  flags};
  if (job.lowest >= job.a.rows || job.highest <= -job.b.rows) job.depth = 0;
  return job;
}

#define MY_TILE                                                                                                     \
  locate_tile(a_buffer, a_offset, a_row_stride, a_column_stride, b_buffer, b_offset, b_row_stride, b_column_stride, \
              c_buffer, c_offset, c_stride, m, n, k, slice_depth, alpha_re, alpha_im, beta_re, beta_im, lowest,     \
              highest, flags)

// The rows of a column that are written: from first_row() up to, but without, end_row().
INLINE int first_row(const tile_job* job, int column) { return max(0, job->lowest + column); }
INLINE int end_row(const tile_job* job, int column) {
  return column < job->b.rows ? min(job->a.rows, job->highest + column + 1) : 0;
}

// From exact integers to C. A work-item takes one quad, and a work-group of 256 takes eight columns of a tile.

// `columns` counts those of the real product.
#define RESULT_ARGUMENTS                                                                                         \
  global const summary *restrict of_rows, long of_rows_at, global const summary *restrict of_columns,            \
      long of_columns_at, int planes, global double *restrict c, long c_at, long row_stride, long column_stride, \
      int rows, int columns, int is_complex, double alpha_re, double alpha_im, double beta_re, double beta_im
#define THIS_TARGET()                                                                                             \
  target_of(of_rows + of_rows_at, of_columns + of_columns_at, c + c_at, row_stride, column_stride, rows, columns, \
            is_complex, (double2)(alpha_re, alpha_im), (double2)(beta_re, beta_im))

typedef struct {
  int tile, quad;
  bool is_inside, has_lower, has_right;
  summary upper, lower, left, right;
  global double* c;
  long to_lower, to_right;
  double2 alpha, beta;
} target;

INLINE target target_of(global const summary* of_rows, global const summary* of_columns, global double* c,
                        long row_stride, long column_stride, int rows, int columns, int is_complex, double2 alpha,
                        double2 beta) {
  const uint tiles_down = CEIL_DIV(rows, TILE_ROWS);
  target it;
  it.tile = get_global_id(0) / QUADS, it.quad = get_global_id(0) % QUADS;
  const int row = it.tile % tiles_down * TILE_ROWS + row_of_quad(it.quad);
  const int column = it.tile / tiles_down * TILE_COLUMNS + column_of_quad(it.quad);
  it.is_inside = row < rows && column < columns;
  it.has_lower = row + 8 < rows, it.has_right = column + 1 < columns;
  it.upper = of_rows[min(row, rows - 1)], it.lower = of_rows[min(row + 8, rows - 1)];
  it.left = of_columns[min(column, columns - 1)], it.right = of_columns[min(column + 1, columns - 1)];
  it.c = c + row * row_stride * (1 + is_complex) + column * column_stride;
  it.to_lower = 8 * row_stride * (1 + is_complex), it.to_right = is_complex ? 1 : column_stride;
  it.alpha = alpha, it.beta = beta;
  return it;
}

// Four integers as high + low, good to about 105 bits, so that the final rounding is the only one that counts.
typedef struct {
  double4 high, low;
} wide;

// number * radix + digit, for a power of two and an integer below 2^52.
INLINE wide with_digit(wide number, double radix, double4 digit) {
  const double4 shifted = number.high * radix, sum = shifted + digit;
  const wide result = {sum, number.low * radix + (shifted - sum + digit)};
  return result;
}

// A real factor is a case of its own, since its zero imaginary part times Inf would be NaN.
INLINE double2 complex_product(double2 factor, double2 value) {
  if (factor.y == 0) return factor.x * value;
  return (double2)(factor.x * value.x - factor.y * value.y, factor.x * value.y + factor.y * value.x);
}

INLINE void store_pair(target it, global double* to, double2 pair) {
  double2 sum = complex_product(it.alpha, pair);
  if (it.beta.x != 0 || it.beta.y != 0) {
    sum += complex_product(it.beta, (double2)(to[0], it.has_right ? to[it.to_right] : 0));
  }
  to[0] = sum.x;
  if (it.has_right) to[it.to_right] = sum.y;
}

// integer / 2^shift. The power may exceed a double's range, so it is applied in halves, of which only the second can
// round. Beyond the clamp, the result is 0 or Inf anyway.
INLINE double unscaled(double integer, summary row, summary column, int shift) {
  const int exponent = clamp(-shift, -2044, 2044);
  const double value = integer * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
  return row.norm1 == 0 || column.norm1 == 0 ? 0 : value;
}

// `shifts` are those that made integers of the upper and lower row, and of the left and right column.
INLINE void store_result(target it, wide number, int4 shifts) {
  const double4 z = number.high + number.low;
  store_pair(it, it.c,
             (double2)(unscaled(z.x, it.upper, it.left, shifts.x + shifts.z),
                       unscaled(z.y, it.upper, it.right, shifts.x + shifts.w)));
  if (!it.has_lower) return;
  store_pair(it, it.c + it.to_lower,
             (double2)(unscaled(z.z, it.lower, it.left, shifts.y + shifts.z),
                       unscaled(z.w, it.lower, it.right, shifts.y + shifts.w)));
}

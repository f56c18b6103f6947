// The guard. One integer product of the leading seven bits bounds |A||B| from below, entry by entry.

kernel __attribute__((reqd_work_group_size(256, 1, 1))) void magnitudes(DIGITS_ARGUMENTS) {
  const int units = CEIL_DIV(depth, UNIT);
  const strand it = THIS_STRAND(units);
  if (it.vector >= vectors) return;
  double terms[STRAND];
  load_scaled(it, 7 - summaries[summaries_at + it.vector].exponent, terms);
  uint bytes[STRAND];
  UNROLLED for (int t = 0; t < STRAND; ++t) bytes[t] = (int)fabs(terms[t]) & 127;
  digits[digits_at + place_of_strand(it, tile, planes, units, 1)] = pack_bytes(bytes);
}

// An entry's error over |a||b|, up to a factor that depends only on the count (Scheme::error_bound). There are two
// bounds. The first divides the absolute error by `leading`, the lower bound of |a||b| in units of 2^-14. That can be
// 0, as in sparse data. The second always holds: it is the relative error of the vectors' smallest terms.
INLINE float sensitivity(summary a, summary b, int leading, bool is_modular, float depth) {
  if (a.norm1 == 0 || b.norm1 == 0) return 0;
  const float absolute = is_modular ? a.norm2 * b.norm1 + a.norm1 * b.norm2 : depth;
  const float relative = is_modular ? a.norm2 * a.spread + b.norm2 * b.spread : a.spread * b.spread;
  return leading > 0 ? fmin(0x1p14f * absolute / leading, relative) : relative;
}

// A work-group to a tile. Raises `worst`, the bits of a float, to the largest sensitivity.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void judge(
    global const int4* restrict sums, long sums_at, global const summary* restrict of_rows, long of_rows_at,
    global const summary* restrict of_columns, long of_columns_at, int rows, int columns, int is_modular, float depth,
    global int* worst, long worst_at) {
  local int worst_here;
  const int item = get_local_id(0), tile = get_group_id(0), tiles_down = CEIL_DIV(rows, TILE_ROWS);
  if (item == 0) worst_here = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  sums += sums_at + (long)tile * QUADS + item, of_rows += of_rows_at, of_columns += of_columns_at;
  const int row = tile % tiles_down * TILE_ROWS + row_of_quad(item);
  const int column = tile / tiles_down * TILE_COLUMNS + column_of_quad(item);
  const int blocks = row < rows ? min(TILE_COLUMNS / 8, CEIL_DIV(columns - column, 8)) : 0;
  const bool has_lower = row + 8 < rows;
  const summary upper = of_rows[min(row, rows - 1)], lower = of_rows[min(row + 8, rows - 1)];
  float found = 0;
  for (int block = 0; block < blocks; ++block) {
    const int4 leading = sums[block * QUADS_TO_8_COLUMNS];
    const bool has_right = column + 8 * block + 1 < columns;
    const summary left = of_columns[column + 8 * block], right = of_columns[column + 8 * block + has_right];
    found = fmax(found, sensitivity(upper, left, leading.x, is_modular, depth));
    found = fmax(found, has_right ? sensitivity(upper, right, leading.y, is_modular, depth) : 0);
    found = fmax(found, has_lower ? sensitivity(lower, left, leading.z, is_modular, depth) : 0);
    found = fmax(found, has_lower && has_right ? sensitivity(lower, right, leading.w, is_modular, depth) : 0);
  }
  atomic_max(&worst_here, as_int(found));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) atomic_max(worst + worst_at, worst_here);
}

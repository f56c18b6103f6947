#if PARTS == 1
INLINE void add_term(element* by_part, element a, element x) { by_part[0] += a * x; }
INLINE element joined(const element* by_part, bool conjugates_a) { return by_part[0]; }
#else
INLINE void add_term(element* by_part, element a, element x) {
  by_part[0] += a * x.x;
  by_part[1] += a * x.y;
}
INLINE element joined(const element* by_part, bool conjugates_a) {
  const element by_imaginary = conjugated_if(conjugates_a, by_part[1]);
  return conjugated_if(conjugates_a, by_part[0]) + (element)(-by_imaginary.y, by_imaginary.x);
}
#endif

// A work-group takes `rows` rows, a power of two, and its work-items share each of them out.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void gemv(GEMV_ARGUMENTS) {
  local element parts[GROUP];
  const uint item = get_local_id(0), chunks = CEIL_DIV((uint)m, (uint)rows), slice = (uint)get_group_id(0) / chunks;
  const int sharers = GROUP / rows;
  const bool by_rows = a_row_stride != 1;
  const int share = by_rows ? item % sharers : item / rows, next_sharer = by_rows ? 1 : rows;
  const int row = (uint)get_group_id(0) % chunks * rows + (by_rows ? item / sharers : item % rows);
  const int start = slice * slice_depth + share;
  int left = row < m ? min(slice_depth - share, k - start) : 0;
  global const element *a = &AT(a, row, start), *x = &AT(x, start, 0);
  const long a_step = sharers * a_column_stride, x_stride = sharers * x_row_stride;
  // A times x's real parts, and times its imaginary ones. Conjugation can then wait until the end, which leaves the
  // registers to the loads in flight.
  element by_part[PARTS];
  UNROLLED for (int part = 0; part < PARTS; ++part) by_part[part] = 0;
  for (; left > 7 * sharers; left -= 8 * sharers) {
    element from_a[8];
    UNROLLED for (int e = 0; e < 8; ++e, a += a_step) from_a[e] = *a;
    UNROLLED for (int e = 0; e < 8; ++e, x += x_stride) add_term(by_part, from_a[e], *x);
  }
  for (; left > 0; left -= sharers, a += a_step, x += x_stride) add_term(by_part, *a, *x);
  parts[item] = joined(by_part, flags & CONJUGATE_A);
  for (int width = sharers / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (share < width) parts[item] += parts[item + width * next_sharer];
  }
  if (share == 0 && row < m) STORE_RESULT(row, slice, parts[item]);
}

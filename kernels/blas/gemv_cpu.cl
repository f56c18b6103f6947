// A work-item takes `rows` rows, up to 256, and walks them in the order of memory.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemv(GEMV_ARGUMENTS) {
  const uint chunks = CEIL_DIV((uint)m, (uint)rows), slice = (uint)get_group_id(0) / chunks;
  const int first = (uint)get_group_id(0) % chunks * rows, height = min(rows, m - first);
  const int start = slice * slice_depth, end = start + min(slice_depth, k - start);
  const bool conjugates = flags & CONJUGATE_A;
  element sum[256];
  for (int i = 0; i < height; ++i) sum[i] = 0;
  if (a_row_stride == 1) {
    for (int p = start; p < end; ++p) {
      global const element* a = &AT(a, first, p);
      for (int i = 0; i < height; ++i) sum[i] = multiply_add(conjugated_if(conjugates, a[i]), AT(x, p, 0), sum[i]);
    }
  } else {
    // Four rows at once hide the latency of each one's additions.
    for (int i = 0; i < height; i += 4) {
      element dot[4] = {0, 0, 0, 0};
      for (int p = start; p < end; ++p) {
        UNROLLED for (int e = 0; e < 4; ++e) {
          dot[e] =
              multiply_add(conjugated_if(conjugates, AT(a, first + min(i + e, height - 1), p)), AT(x, p, 0), dot[e]);
        }
      }
      UNROLLED for (int e = 0; e < 4; ++e) sum[i + e] = dot[e];
    }
  }
  for (int i = 0; i < height; ++i) STORE_RESULT(first + i, slice, sum[i]);
}

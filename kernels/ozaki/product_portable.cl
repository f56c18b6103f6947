// Any GPU. A work-item takes two by two quads, straight from the caches: no local memory, barrier or sub-group.

#if DIGIT_BYTES == 2
INLINE float add_word(uint a, uint b, float sum) {
  return sum + as_float(a << 16) * as_float(b << 16) + as_float(a & 0xFFFF0000) * as_float(b & 0xFFFF0000);
}
#else
#define add_word add_signed_bytes
#endif

INLINE accumulator add_piece(uint4 a, uint4 b, accumulator sum) {
  return add_word(a.w, b.w, add_word(a.z, b.z, add_word(a.y, b.y, add_word(a.x, b.x, sum))));
}

// Eight work-groups to a job.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void multiply(PRODUCT_ARGUMENTS) {
  const int item = get_global_id(0) % (QUADS / 4);
  const int first = item % 32 + item / 32 % 4 * 2 * QUADS_TO_16_ROWS + item / 128 * 2 * QUADS_TO_8_COLUMNS;
  const int row = row_of_quad(first), column = column_of_quad(first);
  const job it = JOB_AT(get_group_id(0) / 8);
  if (row >= it.rows || column >= it.columns) return;
  for (int done = 0; done < it.steps; done += RUN_STEPS) {
    accumulator sums[16] = {0};
    const int end = 8 * LESSER(done + RUN_STEPS, it.steps);
    for (int piece = 8 * done; piece < end; ++piece) {
      global const uint4* a_piece = it.a + (long)(piece / 8) * A_STEP + place_of(row, piece % 8);
      global const uint4* b_piece = it.b + (long)(piece / 8) * B_STEP + place_of(column, piece % 8);
      UNROLLED for (int e = 0; e < 16; ++e) {
        sums[e] = add_piece(a_piece[place_of(e / 2 % 4 * 8, 0)], b_piece[place_of(e / 8 * 8 + e % 2, 0)], sums[e]);
      }
    }
    STORE_RUN(it, done == 0, sums, first, 4, 2, QUADS_TO_16_ROWS);
  }
}

// CPUs. A work-item takes 16 columns of a tile, two by two quads at a time, in vectors of floats along the depth.

#if DIGIT_BYTES == 2
typedef float8 floats;
INLINE floats widened(uint4 piece) { return as_float8(convert_uint8(as_ushort8(piece)) << 16); }
INLINE float total(floats lanes) { return dot(lanes.lo + lanes.hi, (float4)1); }
#else
typedef float16 floats;
INLINE floats widened(uint4 piece) { return convert_float16(as_char16(piece)); }
INLINE int total(floats lanes) {
  const int8 eight = convert_int8(lanes.lo) + convert_int8(lanes.hi);
  const int4 four = eight.lo + eight.hi;
  return four.x + four.y + four.z + four.w;
}
#endif

// Each lane then adds at most 1024 products, which is exact.
#define LANE_STEPS 128

INLINE void add_steps(job it, int row, int column, int begin, int end, accumulator* sums) {
  floats lanes[16];
  UNROLLED for (int e = 0; e < 16; ++e) lanes[e] = 0;
  for (int piece = 8 * begin; piece < 8 * end; ++piece) {
    global const uint4* a_piece = it.a + (long)(piece / 8) * A_STEP + place_of(row, piece % 8);
    global const uint4* b_piece = it.b + (long)(piece / 8) * B_STEP + place_of(column, piece % 8);
    floats a[4], b[4];
    UNROLLED for (int v = 0; v < 4; ++v) {
      a[v] = widened(a_piece[place_of(8 * v, 0)]), b[v] = widened(b_piece[place_of(v / 2 * 8 + v % 2, 0)]);
    }
    UNROLLED for (int e = 0; e < 16; ++e) lanes[e] += a[e / 2 % 4] * b[e / 8 * 2 + e % 2];
  }
  UNROLLED for (int e = 0; e < 16; ++e) sums[e] += total(lanes[e]);
}

// Sixteen work-groups to a job.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(PRODUCT_ARGUMENTS) {
  const job it = JOB_AT(get_group_id(0) / 16);
  for (int block = 0; block < 128; ++block) {
    const int first = block % 32 + block / 32 * 2 * QUADS_TO_16_ROWS + get_group_id(0) % 16 * 2 * QUADS_TO_8_COLUMNS;
    const int row = row_of_quad(first), column = column_of_quad(first);
    if (row >= it.rows || column >= it.columns) continue;
    for (int done = 0; done < it.steps; done += RUN_STEPS) {
      accumulator sums[16] = {0};
      const int end = LESSER(done + RUN_STEPS, it.steps);
      for (int s = done; s < end; s += LANE_STEPS) add_steps(it, row, column, s, LESSER(s + LANE_STEPS, end), sums);
      STORE_RUN(it, done == 0, sums, first, 4, 2, QUADS_TO_16_ROWS);
    }
  }
}

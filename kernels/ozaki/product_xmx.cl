// Intel's XMX, through cl_intel_subgroup_matrix_multiply_accumulate with sub-groups of 16. A sub-group takes 32x32.
// The instruction gives each lane a column of its result, so it is given our operands the other way round.
#if DIGIT_BYTES == 2
#define XMX intel_sub_group_bf16_bf16_matrix_mad_k16
typedef float8 accumulators;
#else
#define XMX intel_sub_group_i8_i8_matrix_mad_k32
typedef int8 accumulators;
#endif

// 32 bytes of one vector.
INLINE int8 whole_vector(global const uint4* digits, int vector, int piece) {
  return as_int8((uint8)(digits[place_of(vector, piece)], digits[place_of(vector, piece + 1)]));
}

// The lane's two of those 32 bytes, from each of eight vectors.
INLINE short8 lane_of_vectors(global const uint4* digits, int vector, int piece, int lane) {
  global const short* at = (global const short*)(digits + place_of(vector, piece + lane / 8)) + lane % 8;
  return (short8)(at[0], at[8], at[16], at[24], at[32], at[40], at[48], at[56]);
}

// Each of the four quads takes two columns from the upper row and from the lower one.
INLINE void to_quads(accumulators upper, accumulators lower, accumulator* quads) {
  vstore8((accumulators)(upper.s01, lower.s01, upper.s23, lower.s23), 0, quads);
  vstore8((accumulators)(upper.s45, lower.s45, upper.s67, lower.s67), 1, quads);
}

// Four work-groups to a job.
kernel __attribute__((reqd_work_group_size(128, 1, 1), intel_reqd_sub_group_size(16))) void multiply(
    PRODUCT_ARGUMENTS) {
  const int lane = get_sub_group_local_id();
  const int team = get_group_id(0) % 4 * 8 + get_sub_group_id();
  const int first = (team % 4 * 2 + lane / 8) * QUADS_TO_16_ROWS + team / 4 * 4 * QUADS_TO_8_COLUMNS + lane % 8 * 4;
  const int row = row_of_quad(first), column = column_of_quad(first);
  const job it = JOB_AT(get_group_id(0) / 4);
  for (int done = 0; done < it.steps; done += RUN_STEPS) {
    accumulators upper[4], lower[4];
    UNROLLED for (int j = 0; j < 4; ++j) upper[j] = lower[j] = 0;
    const int end = 4 * LESSER(done + RUN_STEPS, it.steps);
    for (int quarter = 4 * done; quarter < end; ++quarter) {
      global const uint4 *a_step = it.a + (long)(quarter / 4) * A_STEP, *b_step = it.b + (long)(quarter / 4) * B_STEP;
      const int piece = quarter % 4 * 2;
      const int8 upper_row = whole_vector(a_step, row, piece), lower_row = whole_vector(a_step, row + 8, piece);
      UNROLLED for (int j = 0; j < 4; ++j) {
        const short8 eight_columns = lane_of_vectors(b_step, column + 8 * j, piece, lane);
        upper[j] = XMX(eight_columns, upper_row, upper[j]);
        lower[j] = XMX(eight_columns, lower_row, lower[j]);
      }
    }
    accumulator sums[64];
    UNROLLED for (int j = 0; j < 4; ++j) to_quads(upper[j], lower[j], sums + 16 * j);
    STORE_RUN(it, done == 0, sums, first, 16, 4, 1);
  }
}

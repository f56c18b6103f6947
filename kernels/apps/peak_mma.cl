// For the peak rate of NVIDIA's tensor cores in INT8 or BF16: CHAINS independent products of 16 x 8 x 32 bytes, `steps`
// times, with no loads. Rows r and r + 8 of A hold 1 + r % 3, and column c of B holds 1 + c % 2.
#if ELEMENT_BYTES == 2
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
#define SUM(x) "+f"(x)
#define PACKED(value) ((as_uint((float)(value)) >> 16) * 0x00010001U)
typedef float accumulator;
#else
#define MMA "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
#define SUM(x) "+r"(x)
#define PACKED(value) (0x01010101U * (value))
typedef int accumulator;
#endif

kernel void peak(global real* result, long result_at, int steps) {
  const uint quad = (uint)get_local_id(0) % 32 / 4;
  const uint a = PACKED(1 + quad % 3), b = PACKED(1 + quad % 2);
  // The sums start apart, or the assembler could merge the chains.
  accumulator sums[4 * CHAINS];
  UNROLLED for (int i = 0; i < 4 * CHAINS; ++i) sums[i] = i;
  for (int step = 0; step < steps; ++step) {
    UNROLLED for (int i = 0; i < CHAINS; ++i) {
      __asm__ volatile(MMA "{%0,%1,%2,%3},{%4,%4,%4,%4},{%5,%5},{%0,%1,%2,%3};"
                       : SUM(sums[4 * i]), SUM(sums[4 * i + 1]), SUM(sums[4 * i + 2]), SUM(sums[4 * i + 3])
                       : "r"(a), "r"(b));
    }
  }
  UNROLLED for (int i = 1; i < 4 * CHAINS; ++i) sums[0] += sums[i];
  result[result_at + get_global_id(0)] = sums[0];
}

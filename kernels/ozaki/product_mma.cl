// NVIDIA's mma.sync, for sm_80 and later. Eight warps take 64x64 each. A stage is a quarter of a step, so that the ring
// fits the 48 KiB of local memory that every such card promises.
#define STAGES 3
#define A_PIECES (A_STEP / 4)
#define STAGE_BYTES (16 * (A_STEP + B_STEP) / 4)

#if DIGIT_BYTES == 2
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
#define SUM(x) "+f"(x)
#else
#define MMA "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
#define SUM(x) "+r"(x)
#endif

INLINE void copy_piece(uint to, global const uint4* from) {
  __asm__ volatile("cp.async.cg.shared.global [%0],[%1],16;" ::"r"(to), "l"(from) : "memory");
}

// A stage is [vector / 8][2][vector % 8] pieces of A, and then of B.
INLINE void fetch(job it, uint stages, uint quarter, uint item) {
  if (quarter < 4 * it.steps) {
    const uint to = stages + quarter % STAGES * STAGE_BYTES + 16 * item;
    const int within = item / 16 * 64 + quarter % 4 * 16 + item % 16;
    copy_piece(to, it.a + (long)(quarter / 4) * A_STEP + within);
    copy_piece(to + 16 * A_PIECES, it.b + (long)(quarter / 4) * B_STEP + within);
    copy_piece(to + 32 * A_PIECES, it.b + (long)(quarter / 4) * B_STEP + A_STEP + within);
  }
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// 16 vectors: the two halves of the depth for the first eight, then for the others.
INLINE void load_fragments(uint from, uint* to) {
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];"
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                   : "r"(from)
                   : "memory");
}

typedef struct {
  uint a[16], b[16];
} fragments;

// Waits until no more than `pending` stages are on their way, and all warps have loaded the previous one.
#define AWAIT_STAGE(pending)                                            \
  do {                                                                  \
    __asm__ volatile("cp.async.wait_group " #pending ";" ::: "memory"); \
    barrier(CLK_LOCAL_MEM_FENCE);                                       \
  } while (false)

INLINE void load_stage(uint stages, int quarter, int item, fragments* to) {
  const uint warp = item / 32, from = stages + (uint)quarter % STAGES * STAGE_BYTES + 16 * (item % 32);
  UNROLLED for (int f = 0; f < 4; ++f) {
    load_fragments(from + 512 * (warp % 2 * 4 + f), to->a + 4 * f);
    load_fragments(from + 16 * A_PIECES + 512 * (warp / 2 * 4 + f), to->b + 4 * f);
  }
}

INLINE void multiply_stage(const fragments* of, accumulator* sums) {
  UNROLLED for (int q = 0; q < 32; ++q) {
    const uint *a = of->a + q % 4 * 4, *b = of->b + q / 4 * 2;
    __asm__ volatile(MMA "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                     : SUM(sums[4 * q]), SUM(sums[4 * q + 1]), SUM(sums[4 * q + 2]), SUM(sums[4 * q + 3])
                     : "r"(a[0]), "r"(a[2]), "r"(a[1]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  }
}

// A work-group to a job. The next stage's fragments are loaded while this one's are multiplied.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void multiply(PRODUCT_ARGUMENTS) {
  local uint4 ring[STAGES * STAGE_BYTES / 16];
  const uint stages = (uint)(size_t)ring;
  const int item = get_local_id(0);
  const int first = item / 32 % 2 * 4 * QUADS_TO_16_ROWS + item / 64 * 8 * QUADS_TO_8_COLUMNS + item % 32;
  const job it = JOB_AT(get_group_id(0));
  UNROLLED for (int quarter = 0; quarter < STAGES; ++quarter) fetch(it, stages, quarter, item);
  fragments held[2];
  AWAIT_STAGE(2);
  load_stage(stages, 0, item, &held[0]);
  for (int done = 0; done < it.steps; done += RUN_STEPS) {
    accumulator sums[128] = {0};
    ROLLED for (int s = done; s < LESSER(done + RUN_STEPS, it.steps); ++s) {
      UNROLLED for (int q = 0; q < 4; ++q) {
        AWAIT_STAGE(1);
        load_stage(stages, 4 * s + q + 1, item, &held[1 - q % 2]);
        fetch(it, stages, 4 * s + q + STAGES, item);
        multiply_stage(&held[q % 2], sums);
      }
    }
    STORE_RUN(it, done == 0, sums, first, 32, 4, QUADS_TO_16_ROWS);
  }
}

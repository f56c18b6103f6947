// NVIDIA's mma.sync, for sm_80 and later. A work-group of eight warps computes a tile, 64x64 entries to a warp:
//
//                columns 0-63   64-127   128-191   192-255
//   rows 0-63    warp 0         2        4         6
//   rows 64-127  warp 1         3        5         7
//
// The digits pass through a ring of stages in local memory. A stage is a quarter of a step (see layout.cl), so that the
// ring fits the 48 KiB that every such card promises. It holds two pieces of each vector, 16 vectors to a fragment:
//
//   stage     | A: 8 fragments | B: 16 fragments |
//   fragment  | vectors 0-7, piece 0 | vectors 0-7, piece 1 | vectors 8-15, piece 0 | vectors 8-15, piece 1 |
//
// A warp loads four fragments of each operand, and multiplies them in 4 x 8 instructions of 16x8 entries. Each
// instruction gives each work-item one quad.
#define STAGES 3
#define STAGES_PER_STEP 4
#define A_PIECES (A_STEP / STAGES_PER_STEP)
#define STAGE_BYTES (PIECE_BYTES * (A_STEP + B_STEP) / STAGES_PER_STEP)
#define FRAGMENT_BYTES 512
#define WARP_FRAGMENTS 4
#define WARP 32
#define ITEM_QUADS 32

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

// Starts to copy a stage. Each work-item takes one piece of A and two of B.
INLINE void fetch(job it, uint stages, uint quarter, uint item) {
  if (quarter < STAGES_PER_STEP * it.steps) {
    const uint to = stages + quarter % STAGES * STAGE_BYTES + PIECE_BYTES * item;
    const int within = item / 16 * 64 + quarter % STAGES_PER_STEP * 16 + item % 16;
    copy_piece(to, it.a + (long)(quarter / STAGES_PER_STEP) * A_STEP + within);
    copy_piece(to + PIECE_BYTES * A_PIECES, it.b + (long)(quarter / STAGES_PER_STEP) * B_STEP + within);
    copy_piece(to + 32 * A_PIECES, it.b + (long)(quarter / STAGES_PER_STEP) * B_STEP + A_STEP + within);
  }
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// One fragment, as four registers of each work-item.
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
  const uint warp = item / WARP, from = stages + (uint)quarter % STAGES * STAGE_BYTES + PIECE_BYTES * (item % WARP);
  UNROLLED for (int f = 0; f < WARP_FRAGMENTS; ++f) {
    load_fragments(from + FRAGMENT_BYTES * (warp % 2 * WARP_FRAGMENTS + f), to->a + 4 * f);
    load_fragments(from + PIECE_BYTES * A_PIECES + FRAGMENT_BYTES * (warp / 2 * WARP_FRAGMENTS + f), to->b + 4 * f);
  }
}

INLINE void multiply_stage(const fragments* of, accumulator* sums) {
  UNROLLED for (int q = 0; q < ITEM_QUADS; ++q) {
    const uint *a = of->a + q % 4 * 4, *b = of->b + q / 4 * 2;
    __asm__ volatile(MMA "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                     : SUM(sums[4 * q]), SUM(sums[4 * q + 1]), SUM(sums[4 * q + 2]), SUM(sums[4 * q + 3])
                     : "r"(a[0]), "r"(a[2]), "r"(a[1]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  }
}

// A work-group to a job. The next stage's fragments are loaded while this one's are multiplied.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void multiply(PRODUCT_ARGUMENTS) {
  local uint4 ring[STAGES * STAGE_BYTES / PIECE_BYTES];
  const uint stages = (uint)(size_t)ring;
  const int item = get_local_id(0);
  const int first = item / WARP % 2 * 4 * QUADS_TO_16_ROWS + item / 64 * 8 * QUADS_TO_8_COLUMNS + item % WARP;
  const job it = JOB_AT(get_group_id(0));
  UNROLLED for (int quarter = 0; quarter < STAGES; ++quarter) fetch(it, stages, quarter, item);
  fragments held[2];
  AWAIT_STAGE(2);
  load_stage(stages, 0, item, &held[0]);
  for (int done = 0; done < it.steps; done += RUN_STEPS) {
    accumulator sums[128] = {0};
    ROLLED for (int s = done; s < LESSER(done + RUN_STEPS, it.steps); ++s) {
      UNROLLED for (int q = 0; q < STAGES_PER_STEP; ++q) {
        AWAIT_STAGE(1);
        load_stage(stages, STAGES_PER_STEP * s + q + 1, item, &held[1 - q % 2]);
        fetch(it, stages, STAGES_PER_STEP * s + q + STAGES, item);
        multiply_stage(&held[q % 2], sums);
      }
    }
    STORE_RUN(it, done == 0, sums, first, ITEM_QUADS, WARP_FRAGMENTS, QUADS_TO_16_ROWS);
  }
}

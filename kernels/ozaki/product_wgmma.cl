// Hopper's warp-group MMA. The OpenCL compiler refuses wgmma, so it is written as a PTX comment, which the host
// uncomments for a second build.
//
//   work-items 0-127    multiply rows 0-63 of a tile by all 256 columns
//   work-items 128-255  rows 64-127
//   work-item 256       copies step after step into a ring of stages in local memory
//
// A stage is one step, in the order of layout.cl:  | A, rows 0-63: 8 KiB | A, rows 64-127: 8 KiB | B: 32 KiB |
// An instruction takes two pieces of each vector, so a step needs four. Each stage has two barriers: `full` opens when
// its bytes have arrived, and `empty` when both warp-groups have read them. Work-item i ends up with the quads i,
// i + 256, and so on.
#define STAGES 4
#define A_BYTES (PIECE_BYTES * A_STEP)
#define B_BYTES (PIECE_BYTES * B_STEP)
#define CONSUMERS 256
#define WARP_GROUP 128
#define BARRIER_BYTES 8
#define INSTRUCTIONS_PER_STEP 4
#define INSTRUCTION_STRIDE 256  // in bytes: two pieces of eight vectors
#define ITEM_QUADS 32

#define HOPPER(text, ...) __asm__ volatile("//90a " text __VA_ARGS__)
#if DIGIT_BYTES == 2
#define WGMMA(registers) "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 " registers ",%128,%129,1,1,1,0,0;"
#define SUM(i) "+f"(sums[i])
#else
#define WGMMA(registers) "wgmma.mma_async.sync.aligned.m64n256k32.s32.s8.s8 " registers ",%128,%129,1;"
#define SUM(i) "+r"(sums[i])
#endif
#define SUMS_4(i) SUM(i), SUM(i + 1), SUM(i + 2), SUM(i + 3)
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48), SUMS_16(64), SUMS_16(80), SUMS_16(96), SUMS_16(112)
#define TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define REGISTERS                                                                  \
  "{" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) \
      TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127}"

// Addresses in local memory. `turn` counts the steps of all jobs so far.
typedef struct {
  uint stages, full, empty, turn;
} ring;

INLINE void wait_for(uint barrier, uint parity) {
  __asm__ volatile(
      "{.reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p,[%0],%1; @!p bra again;}" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

INLINE void copy(uint to, global const uint4* from, uint bytes, uint barrier) {
  __asm__ volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0],[%1],%2,[%3];" ::"r"(to),
                   "l"(from), "r"(bytes), "r"(barrier)
                   : "memory");
}

// How wgmma finds an operand in local memory. All fields count pieces, and there is no swizzle:
//
//   bits 0-13   its address
//   bits 16-29  from a piece of eight vectors to their next piece
//   bits 32-45  from eight vectors to the next eight
#define ADDRESS_MASK 0x3FFFF
#define TO_NEXT_PIECE 8UL
#define TO_NEXT_VECTORS 64UL
INLINE ulong descriptor(uint address) {
  return (address & ADDRESS_MASK) >> 4 | TO_NEXT_PIECE << 16 | TO_NEXT_VECTORS << 32;
}

INLINE void feed(ring* r, job it) {
  for (int s = 0; s < it.steps; ++s, ++r->turn) {
    const uint stage = r->turn % STAGES, to = r->stages + stage * (A_BYTES + B_BYTES),
               full = r->full + BARRIER_BYTES * stage;
    wait_for(r->empty + BARRIER_BYTES * stage, (r->turn / STAGES + 1) % 2);
    __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _,[%0],%1;" ::"r"(full), "r"(A_BYTES + B_BYTES)
                     : "memory");
    copy(to, it.a + (long)s * A_STEP, A_BYTES, full);
    copy(to + A_BYTES, it.b + (long)s * B_STEP, B_BYTES, full);
  }
}

INLINE void release_previous(const ring* r, int item) {
  if (item % WARP_GROUP != 0) return;
  __asm__ volatile("mbarrier.arrive.shared::cta.b64 _,[%0];" ::"r"(r->empty + BARRIER_BYTES * ((r->turn - 1) % STAGES))
                   : "memory");
}

INLINE void consume(ring* r, int steps, int item, accumulator* sums) {
  ROLLED for (int s = 0; s < steps; ++s, ++r->turn) {
    const uint stage = r->turn % STAGES, from = r->stages + stage * (A_BYTES + B_BYTES);
    wait_for(r->full + BARRIER_BYTES * stage, r->turn / STAGES % 2);
    HOPPER("wgmma.fence.sync.aligned;", ::: "memory");
    UNROLLED for (int k = 0; k < INSTRUCTIONS_PER_STEP; ++k) {
      HOPPER(WGMMA(REGISTERS),
             : SUMS
             : "l"(descriptor(from + item / WARP_GROUP * (A_BYTES / 2) + INSTRUCTION_STRIDE * k)),
               "l"(descriptor(from + A_BYTES + INSTRUCTION_STRIDE * k)));
    }
    HOPPER("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;", ::: "memory");
    if (s > 0) release_previous(r, item);
  }
  HOPPER("wgmma.wait_group.sync.aligned 0;", : SUMS::"memory");
  release_previous(r, item);
}

// A work-group to a compute unit.
kernel __attribute__((reqd_work_group_size(CONSUMERS + 32, 1, 1))) void multiply(PRODUCT_ARGUMENTS) {
  local char stages[STAGES * (A_BYTES + B_BYTES)] __attribute__((aligned(1024)));
  local ulong barriers[2 * STAGES];
  ring r = {(uint)(size_t)stages, (uint)(size_t)barriers, (uint)(size_t)barriers + BARRIER_BYTES * STAGES, 0};
  const int item = get_local_id(0), jobs = planes * CEIL_DIV(rows, TILE_ROWS) * CEIL_DIV(columns, TILE_COLUMNS);
  if (item < STAGES) {
    __asm__ volatile(
        "mbarrier.init.shared::cta.b64 [%0],1; mbarrier.init.shared::cta.b64 [%1],2; fence.proxy.async;" ::"r"(
            r.full + BARRIER_BYTES * item),
        "r"(r.empty + BARRIER_BYTES * item)
        : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int index = get_group_id(0); index < jobs; index += get_num_groups(0)) {
    const job it = JOB_AT(index);
    if (item >= CONSUMERS) {
      if (item == CONSUMERS) feed(&r, it);
      continue;
    }
    int done = 0;
    do {
      accumulator sums[128] = {0};
      consume(&r, LESSER(RUN_STEPS, it.steps - done), item, sums);
      STORE_RUN(it, done == 0, sums, item, ITEM_QUADS, 1, 0);
    } while (DIGIT_BYTES == 2 && (done += RUN_STEPS) < it.steps);
  }
}

// GEMM on NVIDIA from sm_80 on. STAGES buffers of DEPTH columns are filled by asynchronous copies, which are spread
// between the multiplications. The host defines A_BY_ROWS and B_BY_ROWS (the operand's step of 1 runs along k),
// CONJUGATES_A, and IS_ALIGNED (all lines of both operands begin and end at multiples of 16 bytes).

#define STEPS (DEPTH / STEP_DEPTH)
#define A_SIZE STAGE_SIZE(TILE_M, A_BY_ROWS)
#define STAGE (A_SIZE + STAGE_SIZE(TILE_N, B_BY_ROWS))

// A stage holds DEPTH columns of A's TILE_M rows, and behind them the same of B's TILE_N. While one is multiplied, the
// others are on their way:
//
//     stages:  [ A | B ] [ A | B ] [ A | B ]
//               reading   arriving  writing      and each moves one place on, round the ring, after DEPTH columns
//
// A line is a stretch of an operand that is contiguous in global memory: one of DEPTH columns, or one of the tile's
// rows if it lies by rows. LANES work-items copy a line together, WIDTH elements each at a time, and the work-group
// takes GROUP / LANES lines at once:
//
//     line 0:  | item 0 | item 1 | ... | item LANES - 1 | item 0 | ...
//     line 1:  | item LANES | ...
//
// A copy that turns a row into a column of the stage moves single elements, and is kept to two sectors of a line.
#define WIDEST_COPY 16  // bytes
#define TWO_SECTORS 64
#define TRANSPOSES(by_rows) ((by_rows) && !KEEPS_LAYOUT)
#define WIDTH(by_rows) (IS_ALIGNED && !TRANSPOSES(by_rows) ? WIDEST_COPY / (int)sizeof(element) : 1)
#define LENGTH(rows, by_rows) ((by_rows) ? DEPTH : (rows))
#define LINES(rows, by_rows) ((by_rows) ? (rows) : DEPTH)
#define LANES(rows, by_rows)                     \
  LESSER(LENGTH(rows, by_rows) / WIDTH(by_rows), \
         TRANSPOSES(by_rows) ? LESSER(8, TWO_SECTORS / (int)sizeof(element)) : 32)
#define COPIES_IN_LINE(rows, by_rows) (LENGTH(rows, by_rows) / WIDTH(by_rows) / LANES(rows, by_rows))
#define COPIES(rows, by_rows) \
  (COPIES_IN_LINE(rows, by_rows) * CEIL_DIV(LINES(rows, by_rows), GROUP / LANES(rows, by_rows)))

#define COPY_ASYNC(text) \
  __asm__ volatile("{.reg .pred p; setp.eq.s32 p,%2,0; " text ",p;}" ::"r"(to), "l"(from), "r"((int)exists))

// Writes zeros for what does not exist.
INLINE void copy_async(uint to, global const element* from, int bytes, bool exists) {
  if (bytes == 16) COPY_ASYNC("cp.async.cg.shared.global.L2::128B [%0],[%1],16");
  if (bytes == 8) COPY_ASYNC("cp.async.ca.shared.global.L2::128B [%0],[%1],8");
  if (bytes == 4) COPY_ASYNC("cp.async.ca.shared.global.L2::128B [%0],[%1],4");
}

// This work-item's place in an operand.
typedef struct {
  global const element* from;
  long line_stride;
  uint to;  // bytes into a stage
  int rows_left, first_column;
  bool takes_part;
} cursor;

INLINE cursor first_cursor(operand source, int rows, bool by_rows, int place) {
  const int line = (uint)item_id() / LANES(rows, by_rows);
  const int along = (uint)item_id() % LANES(rows, by_rows) * WIDTH(by_rows);
  const int row = by_rows ? line : along, column = by_rows ? along : line;
  const long line_stride = by_rows ? source.row_stride : source.column_stride;
  const cursor first = {source.first + line * line_stride + along,
                        line_stride,
                        (place + STAGED_AT(rows, by_rows, row, column)) * sizeof(element),
                        source.rows - row,
                        column,
                        GROUP / LANES(rows, by_rows) <= LINES(rows, by_rows) || line < LINES(rows, by_rows)};
  return first;
}

INLINE void copy_one(const cursor* at, int rows, bool by_rows, int copy, uint stage, int columns_left) {
  const int line = copy / COPIES_IN_LINE(rows, by_rows) * (GROUP / LANES(rows, by_rows));
  const int along = copy % COPIES_IN_LINE(rows, by_rows) * LANES(rows, by_rows) * WIDTH(by_rows);
  const int row = by_rows ? line : along, column = by_rows ? along : line;
  if (!at->takes_part) return;
  copy_async(stage + at->to + STAGED_AT(rows, by_rows, row, column) * sizeof(element),
             at->from + line * at->line_stride + along, WIDTH(by_rows) * sizeof(element),
             (row < at->rows_left) & (column < columns_left - at->first_column));
}

// Issues one of STEPS - 1 shares of a stage's copies.
INLINE void copy_share(cursor* a, cursor* b, int share, uint stage, int columns_left) {
  UNROLLED for (int copy = 0; copy < COPIES(TILE_M, A_BY_ROWS); ++copy) {
    if (copy * (STEPS - 1) / COPIES(TILE_M, A_BY_ROWS) == share)
      copy_one(a, TILE_M, A_BY_ROWS, copy, stage, columns_left);
  }
  UNROLLED for (int copy = 0; copy < COPIES(TILE_N, B_BY_ROWS); ++copy) {
    if (copy * (STEPS - 1) / COPIES(TILE_N, B_BY_ROWS) == share)
      copy_one(b, TILE_N, B_BY_ROWS, copy, stage, columns_left);
  }
  if (share < STEPS - 2) return;
  __asm__ volatile("cp.async.commit_group;");
  a->from += A_BY_ROWS ? DEPTH : DEPTH * a->line_stride;
  b->from += B_BY_ROWS ? DEPTH : DEPTH * b->line_stride;
}

INLINE void await_next_stage(void) {
  __asm__ volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void gemm(GEMM_ARGUMENTS) {
  local element stages[STAGES * STAGE] __attribute__((aligned(128)));
  const tile_job job = MY_TILE;
  if (job.depth == 0) return;
  cursor a = first_cursor(job.a, TILE_M, A_BY_ROWS, 0), b = first_cursor(job.b, TILE_N, B_BY_ROWS, A_SIZE);
  const uint base = (uint)(size_t)stages;
  ROLLED for (int stage = 0; stage < STAGES - 1; ++stage) {
    UNROLLED for (int share = 0; share < STEPS - 1; ++share) {
      copy_share(&a, &b, share, base + stage * STAGE * sizeof(element), job.depth - stage * DEPTH);
    }
  }
  sums sum;
  clear_sums(&sum);
  await_next_stage();

  // Fragments are loaded a step ahead, also across the barrier, so that the multiplications never wait for it.
  fragments held[2];
  load_fragments(&held[0], stages, stages + A_SIZE, 0);
  int reading = 0, writing = (STAGES - 1) * STAGE;
  ROLLED for (int left = job.depth; left > 0; left -= DEPTH) {
    UNROLLED for (int turn = 0; turn < STEPS; ++turn) {
      if (turn == STEPS - 1) {
        await_next_stage();
        writing = reading;
        reading = reading == (STAGES - 1) * STAGE ? 0 : reading + STAGE;
      }
      load_fragments(&held[(turn + 1) % 2], stages + reading, stages + reading + A_SIZE,
                     (turn + 1) % STEPS * STEP_DEPTH);
      if (turn < STEPS - 1) copy_share(&a, &b, turn, base + writing * sizeof(element), left - (STAGES - 1) * DEPTH);
      multiply_fragments(&sum, &held[turn % 2], CONJUGATES_A);
    }
  }
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
  store_sums(&job, &sum);
}

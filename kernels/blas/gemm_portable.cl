// GEMM for any GPU. The next DEPTH columns travel through registers into one local buffer while the other is
// multiplied. One program serves all layouts.

#define A_SIZE STAGE_SIZE(TILE_M, 0)
#define STAGE (A_SIZE + STAGE_SIZE(TILE_N, 0))
#define COPIES(rows) CEIL_DIV((rows)*DEPTH, GROUP)

// Row and column of a work-item's element. Neighbours take neighbours in global memory.
INLINE int2 place_of(const operand* source, int rows, int copy) {
  const uint index = item_id() + copy * GROUP;
  return source->row_stride == 1 ? (int2)(index % rows, index / rows) : (int2)(index / DEPTH, index % DEPTH);
}

INLINE element fetch(const operand* source, int rows, int copy, int start, int depth) {
  const int2 place = place_of(source, rows, copy);
  if (place.x >= source->rows || place.y >= min(DEPTH, depth - start)) return 0;
  return (source->first +
          start * source->column_stride)[place.x * source->row_stride + place.y * source->column_stride];
}

INLINE void deposit(local element* stage, const operand* source, int rows, int copy, element value) {
  const int2 place = place_of(source, rows, copy);
  if (rows * DEPTH >= GROUP || item_id() < rows * DEPTH) stage[STAGED_AT(rows, 0, place.x, place.y)] = value;
}

typedef struct {
  element a[COPIES(TILE_M)], b[COPIES(TILE_N)];
} in_flight;

INLINE void fetch_stage(in_flight* next, const tile_job* job, int start) {
  UNROLLED for (int copy = 0; copy < COPIES(TILE_M); ++copy) next->a[copy] =
      fetch(&job->a, TILE_M, copy, start, job->depth);
  UNROLLED for (int copy = 0; copy < COPIES(TILE_N); ++copy) next->b[copy] =
      fetch(&job->b, TILE_N, copy, start, job->depth);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void gemm(GEMM_ARGUMENTS) {
  local element stages[2 * STAGE] __attribute__((aligned(16)));
  const tile_job job = MY_TILE;
  sums sum;
  clear_sums(&sum);
  in_flight next;
  fetch_stage(&next, &job, 0);
  ROLLED for (int start = 0; start < job.depth; start += DEPTH) {
    local element* stage = stages + (uint)start / DEPTH % 2 * STAGE;
    UNROLLED for (int copy = 0; copy < COPIES(TILE_M); ++copy) {
      deposit(stage, &job.a, TILE_M, copy, conjugated_if(flags & CONJUGATE_A, next.a[copy]));
    }
    UNROLLED for (int copy = 0; copy < COPIES(TILE_N); ++copy)
        deposit(stage + A_SIZE, &job.b, TILE_N, copy, next.b[copy]);
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch_stage(&next, &job, start + DEPTH);
    UNROLLED_BY(UNROLLING) for (int column = 0; column < DEPTH; ++column) {
      fragments held;
      load_fragments(&held, stage, stage + A_SIZE, column);
      multiply_fragments(&sum, &held, false);
    }
  }
  store_sums(&job, &sum);
}

// A warp's tile of C on NVIDIA's FP64 tensor cores: TILE_M by TILE_N fragments of 8x8, held in registers.
// Operands go straight from global memory to registers. FP32 is widened to FP64, so no input bit is lost.
//
// One mma adds an 8x4 fragment of A times a 4x8 fragment of B to an 8x8 fragment of C. Lane 4 r + d of the warp, where
// r is lane_row() and d is lane_depth(), holds these elements:
//
//     A: one          B: one                   C: two
//          k = d           column of r              column d     column d + 4
//     row r [a]       k = d [b]                row r [c0]         [c1]
//
// The instruction itself pairs adjacent columns of C in a lane. B's columns are dealt out in the order 0 4 1 5 2 6 3 7
// (lane_column), so that the pair becomes d and d + 4, and each atomic addition covers four adjacent columns.
#define WARP 32
#define FRAGMENT 8  // rows and columns of a fragment of C
#define SLICE 4     // its terms along K in one mma

#if PARTS == 1
typedef double wide;
#define WIDEN(x) ((double)(x))
#else
typedef double2 wide;
#define WIDEN(x) convert_double2(x)
#endif

typedef struct {
  double part[PARTS][TILE_N][TILE_M][2];
} tile;

// This lane's share of four columns of A and four rows of B.
typedef struct {
  wide a[TILE_M], b[TILE_N];
} slice;

INLINE uint warp_id(void) { return (uint)get_group_id(0) * (GROUP / WARP) + (uint)get_local_id(0) / WARP; }
INLINE int lane_id(void) { return (uint)get_local_id(0) % WARP; }
INLINE int lane_row(void) { return lane_id() / SLICE; }
INLINE int lane_depth(void) { return lane_id() % SLICE; }
INLINE int lane_column(void) { return lane_row() / 2 + lane_row() % 2 * 4; }

INLINE int from_lane(int value, int lane) {
  int result;
  __asm__ volatile("shfl.sync.idx.b32 %0,%1,%2,31,-1;" : "=r"(result) : "r"(value), "r"(lane));
  return result;
}

INLINE void mma_8x8(double* c, double a, double b) {
  __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
                   : "+d"(c[0]), "+d"(c[1])
                   : "d"(a), "d"(b));
}

// sm_90 has this shape, and runs it at twice the rate of the square one.
INLINE void mma_16x8(double* upper, double* lower, double a_upper, double a_lower, double b) {
#if MMA_ROWS == 16
  __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
                   : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                   : "d"(a_upper), "d"(a_lower), "d"(b));
#else
  mma_8x8(upper, a_upper, b);
  mma_8x8(lower, a_lower, b);
#endif
}

// Loads this lane's element of `count` fragments. `left` rows or columns exist from `from` on, and the rest are zero.
// Where the leading dimension is a multiple of 16 elements, the four depths of a fragment fall in the same banks of the
// L1 cache. With `swap`, lanes of odd depth then load the fragments in the order 1 0 3 2 and swap them back in
// registers, which halves the conflicts. (A macro, so that `count` is a constant when the loops are unrolled.)
#define LOAD_FRAGMENTS(to, count, from, stride, left, swap)                      \
  do {                                                                           \
    const bool reversed = (swap) && lane_depth() % 2;                            \
    wide loaded[count];                                                          \
    UNROLLED for (int i = 0; i < (count); ++i) {                                 \
      const int at = FRAGMENT * (reversed && (i | 1) < (count) ? i ^ 1 : i);     \
      loaded[i] = at < (left) ? WIDEN((from)[at * (stride)]) : (wide)0;          \
    }                                                                            \
    UNROLLED for (int i = 0; i < (count); ++i) {                                 \
      const wide own = loaded[i], other = loaded[(i | 1) < (count) ? i ^ 1 : i]; \
      (to)[i] = reversed ? other : own;                                          \
    }                                                                            \
  } while (0)

// The real products of a multiplication: the part of the sum, the parts of A and of B, and the sign.
#if PARTS == 1
#define MMA_TERMS(MMA) MMA(0, , , )
#else
#define MMA_TERMS(MMA) MMA(0, .x, .x, ) MMA(0, .y, .y, -) MMA(1, .x, .y, ) MMA(1, .y, .x, )
#endif
#define MMA_PAIR(p, x, y, sign) \
  mma_16x8(sum->part[p][j][i], sum->part[p][j][i + 1], s->a[i] x, s->a[i + 1] x, sign s->b[j] y);
#define MMA_SINGLE(p, x, y, sign) mma_8x8(sum->part[p][j][i], s->a[i] x, sign s->b[j] y);

// Fragments past `rows` or `columns`, which the whole warp must agree on, are skipped.
INLINE void multiply_slice(tile* sum, const slice* s, int rows, int columns) {
  UNROLLED for (int j = 0; j < TILE_N; ++j) {
    UNROLLED for (int i = 0; i < TILE_M; i += 2) {
      if (FRAGMENT * j >= columns || FRAGMENT * i >= rows) continue;
      if (i + 1 < TILE_M) {
        MMA_TERMS(MMA_PAIR)
      } else {
        MMA_TERMS(MMA_SINGLE)
      }
    }
  }
}

// One round of a loop along K: the first `count` of DEPTH slices.
//
// ptxas 12.4 to 13.5 drop the wait between the last mma of a round and the first of the next if the loop has one
// accumulator, and the sum then depends on timing. So such a tile starts each round from zero, and plain additions
// carry the sum. scripts/mma_waits.py checks the machine code.
INLINE void multiply_slices(tile* sum, const slice* slices, int count, int rows, int columns) {
#if PARTS == 1 && TILE_N == 1 && FRAGMENT * TILE_M <= MMA_ROWS
  tile round = {{{{{0}}}}};
  UNROLLED for (int d = 0; d < DEPTH; ++d) {
    if (d < count) multiply_slice(&round, slices + d, rows, columns);
  }
  UNROLLED for (int e = 0; e < 2 * TILE_M; ++e) sum->part[0][0][e / 2][e % 2] += round.part[0][0][e / 2][e % 2];
#else
  UNROLLED for (int d = 0; d < DEPTH; ++d) {
    if (d < count) multiply_slice(sum, slices + d, rows, columns);
  }
#endif
}

// Adds the tile to the `rows` by `columns` elements at `c`, and clears it.
INLINE void flush_tile(tile* sum, global element* c, int leading, int rows, int columns) {
  c += lane_depth() * leading + lane_row();
  UNROLLED for (int j = 0; j < 2 * TILE_N; ++j) {
    UNROLLED for (int i = 0; i < TILE_M; ++i) {
      const bool inside = FRAGMENT * i + lane_row() < rows && 4 * j + lane_depth() < columns;
      UNROLLED for (int p = 0; p < PARTS; ++p) {
        add_real_if(inside, (global real*)(c + 4 * j * leading + FRAGMENT * i) + p,
                    (real)sum->part[p][j / 2][i][j % 2]);
        sum->part[p][j / 2][i][j % 2] = 0;
      }
    }
  }
}

// Sums on NVIDIA's FP64 tensor cores. In local memory an operand keeps its layout, padded so that the lanes of a
// fragment fall in different banks. The host defines MMA_DEPTH (4, or 8 on sm_90) and NVIDIA_SM.
//
// A warp's sums are EACH_M / 2 by EACH_N / 2 blocks of 16x8, one for each mma. Lane 4 r + d holds, of each block:
//
//                 column 2 d   column 2 d + 1         and of the operands, for each 4 columns along k:
//     row r          c0            c1                     A(r, d) and A(r + 8, d)
//     row r + 8      c2            c3                     B(d, r)

#if EACH_M * EACH_N * PARTS < 8
#error "A loop with one accumulator is miscompiled: see multiply_slices() in smm/tensor_tile.cl"
#endif

#define STEP_DEPTH LESSER(MMA_DEPTH, DEPTH / 2)
#define KEEPS_LAYOUT 1
#define STAGE_SIZE(rows, by_rows) ((by_rows) ? (rows) * (DEPTH + 4) : DEPTH * ((rows) + 4 / PARTS))
#define STAGED_AT(rows, by_rows, row, column) \
  ((by_rows) ? (row) * (DEPTH + 4) + (column) : (column) * ((rows) + 4 / PARTS) + (row))

INLINE int lane_row(void) { return item_id() >> 2 & 7; }
INLINE int lane_depth(void) { return item_id() & 3; }
INLINE int row_of(int i) { return warp_row() + lane_row() + 8 * i; }
INLINE int column_of(int j) { return warp_column() + 2 * lane_depth() + j / 2 * 8 + j % 2; }

typedef struct {
  element a[STEP_DEPTH / 4][EACH_M], b[STEP_DEPTH / 4][EACH_N / 2];
} fragments;

INLINE void load_fragments(fragments* to, local const element* a, local const element* b, int column) {
  a += STAGED_AT(TILE_M, A_BY_ROWS, warp_row() + lane_row(), lane_depth());
  b += STAGED_AT(TILE_N, B_BY_ROWS, warp_column() + lane_row(), lane_depth());
  UNROLLED for (int p = 0; p < STEP_DEPTH / 4; ++p) {
    UNROLLED for (int i = 0; i < EACH_M; ++i) to->a[p][i] = a[STAGED_AT(TILE_M, A_BY_ROWS, 8 * i, column + 4 * p)];
    UNROLLED for (int j = 0; j < EACH_N / 2; ++j) to->b[p][j] = b[STAGED_AT(TILE_N, B_BY_ROWS, 8 * j, column + 4 * p)];
  }
}

#if PARTS == 1
#define PART(x, part) (x)
#define SET_PART(target, part, value) target = value
#else
#define PART(x, part) ((part) == 0 ? (x).s0 : (x).s1)
#define SET_PART(target, part, value) \
  target = (part) == 0 ? (element)(value, (target).s1) : (element)((target).s0, value)
#endif

// A 16x8 block of sums, as this lane holds it: two columns of an upper row, then of a lower one.
INLINE void mma(double* c, const double* a, const double* b) {
#if STEP_DEPTH == 8
  __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                   : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                   : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif NVIDIA_SM >= 90
  __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
                   : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                   : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#else
  UNROLLED for (int row = 0; row < 2; ++row) {
    __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
                     : "+d"(c[2 * row]), "+d"(c[2 * row + 1])
                     : "d"(a[row]), "d"(b[0]));
  }
#endif
}

// One of the up to four real products of a complex one.
INLINE void multiply_parts(sums* sum, const fragments* from, int of_a, int of_b, bool is_negated) {
  UNROLLED for (int j = 0; j < EACH_N; j += 2) {
    UNROLLED for (int i = 0; i < EACH_M; i += 2) {
      double a[STEP_DEPTH / 2], b[STEP_DEPTH / 4], c[4];
      UNROLLED for (int e = 0; e < STEP_DEPTH / 2; ++e) a[e] = PART(from->a[e / 2][i + e % 2], of_a);
      UNROLLED for (int e = 0; e < STEP_DEPTH / 4; ++e) {
        b[e] = is_negated ? -PART(from->b[e][j / 2], of_b) : PART(from->b[e][j / 2], of_b);
      }
      UNROLLED for (int e = 0; e < 4; ++e) c[e] = PART(sum->at[j + e % 2][i + e / 2], of_a ^ of_b);
      mma(c, a, b);
      UNROLLED for (int e = 0; e < 4; ++e) SET_PART(sum->at[j + e % 2][i + e / 2], of_a ^ of_b, c[e]);
    }
  }
}

INLINE void multiply_fragments(sums* sum, const fragments* from, bool conjugates_a) {
  multiply_parts(sum, from, 0, 0, false);
  if (PARTS == 1) return;
  multiply_parts(sum, from, 0, 1, false);
  multiply_parts(sum, from, 1, 1, !conjugates_a);
  multiply_parts(sum, from, 1, 0, conjugates_a);
}

// A tile of C in a CPU's registers: TILE_M vectors of LANES reals by TILE_N columns, and the way in which
// workers divide a stack. A complex column counts as twice as many real rows.
//
// Nothing outside a block is read. A vector or column that would stick out is moved back to overlap its
// neighbour, and what it repeats is left out of the update.

#if LANES == 1
typedef real vector;
#define FRESH_LANES(sum, old, repeated) ((repeated) > 0 ? (old) : (sum))
#else
typedef PASTE(REAL, LANES) aligned_vector;
typedef aligned_vector vector __attribute__((aligned(sizeof(real))));
constant real lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define FRESH_LANES(sum, old, repeated) (*(constant vector*)lane_numbers < (real)(repeated) ? (old) : (sum))
#endif

typedef struct {
  vector part[PARTS][TILE_N][TILE_M];  // the products with B's real part, and with its imaginary part
} tile;

INLINE void clear_tile(tile* sum) {
  UNROLLED for (int p = 0; p < PARTS; ++p) {
    UNROLLED for (int j = 0; j < TILE_N; ++j) { UNROLLED for (int i = 0; i < TILE_M; ++i) sum->part[p][j][i] = 0; }
  }
}

// `rows` is at least LANES.
INLINE void multiply_tile(tile* sum, int rows, int columns, int row, int column, global const element* a,
                          global const element* b, int k, int b_stride_k, int b_stride_n) {
  global const real* from_a = (global const real*)a;
  UNROLLED_BY(DEPTH) for (int step = 0; step < k; ++step, from_a += rows, b += b_stride_k) {
    vector x[TILE_M];
    UNROLLED for (int i = 0; i < TILE_M; ++i) x[i] =
        *(global const vector*)(from_a + LESSER(row + i * LANES, rows - LANES));
    UNROLLED for (int j = 0; j < TILE_N; ++j) {
      global const real* y = (global const real*)(b + LESSER(column + j, columns - 1) * b_stride_n);
      UNROLLED for (int p = 0; p < PARTS; ++p) {
        UNROLLED for (int i = 0; i < TILE_M; ++i) sum->part[p][j][i] += x[i] * y[p];
      }
    }
  }
}

INLINE void add_tile(const tile* sum, int rows, int columns, int row, int column, global element* c) {
  UNROLLED for (int j = 0; j < TILE_N; ++j) {
    if (column + j >= columns) continue;
    global real* to = (global real*)c + (long)(column + j) * rows;
    vector old[TILE_M];
    UNROLLED for (int i = 0; i < TILE_M; ++i) old[i] = *(global vector*)(to + LESSER(row + i * LANES, rows - LANES));
    // Backwards, so that a vector that was moved is overwritten by the one that it overlaps.
    UNROLLED for (int i = TILE_M - 1; i >= 0; --i) {
      const int wanted = row + i * LANES, at = LESSER(wanted, rows - LANES);
      vector total = old[i] + sum->part[0][j][i];
#if PARTS == 2
      total.even -= sum->part[1][j][i].odd;
      total.odd += sum->part[1][j][i].even;
#endif
      *(global vector*)(to + at) = at < row ? FRESH_LANES(total, old[i], row - at) : total;
    }
  }
}

// Every C-block belongs to one worker, so that there are no atomics and sums keep the stack's order.
// Blocks that start in one 4 KiB page go together, which keeps workers off each other's cache lines.
#define WINDOW 256
INLINE int find_own_entries(int* own, global const int* c_offsets, int stride, int count, uint workers) {
  const uint me = get_global_id(0);
  int found = 0;
  for (int entry = 0; entry < count; ++entry) {
    const uint hash = (uint)c_offsets[entry * stride] / (4096 / sizeof(element)) * 0x9E3779B1u;
    own[found] = entry;
    found += (uint)((ulong)hash * workers >> 32) == me;
  }
  return found;
}

INLINE void prefetch_block(global const element* block, int elements) {
#if defined(__has_builtin) && (defined(__x86_64__) || defined(__aarch64__))
  for (int at = 0; at < elements; at += 64 / sizeof(element)) __builtin_prefetch((const void*)(size_t)(block + at));
#endif
}

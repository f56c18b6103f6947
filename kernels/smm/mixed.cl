// What the general kernels share. They take any product, and add alpha A B to C.
//
// An entry has six integers: m, n, k and the offsets of A, B and C. Where M is positive, the stack has the one shape
// (M, N, K), and an entry has only the offsets. Where M is negative, an entry has four integers, and m, n and k are the
// low bytes of the first. A B-block is transposed if neither n nor k is above `transposed_up_to`.
#define MIXED_ARGUMENTS int M, int N, int K, int transposed_up_to, real alpha_x, real alpha_y
#define ENTRY_LENGTH (M > 0 ? 3 : M < 0 ? 4 : 6)
#define B_STRIDE_K_OF(p) (max((p).n, (p).k) <= transposed_up_to ? (p).n : 1)
#define B_STRIDE_N_OF(p) (max((p).n, (p).k) <= transposed_up_to ? 1 : (p).k)

typedef struct {
  int m, n, k, a, b, c;
} product;

INLINE product read_product(global const int* stack, long entry, int M, int N, int K) {
  if (M < 0) {
    const int4 packed = ((global const int4*)stack)[entry];
    return (product){packed.x & 255, packed.x >> 8 & 255, packed.x >> 16 & 255, packed.y, packed.z, packed.w};
  }
  global const int* offsets = stack + ENTRY_LENGTH * (entry + 1) - 3;
  product read = {M, N, K, offsets[0], offsets[1], offsets[2]};
  if (M == 0) read.m = offsets[-3], read.n = offsets[-2], read.k = offsets[-1];
  return read;
}

INLINE bool is_empty(product p) { return p.m <= 0 || p.n <= 0 || p.k <= 0; }

// Split-K: into how many pieces a sum is cut where the tiles alone would leave a part of the team idle.
#define SHORTEST_PIECE 256
INLINE uint piece_count(int k, uint tiles, uint team) {
  return k >= 2 * SHORTEST_PIECE && tiles < team ? min((uint)k / SHORTEST_PIECE, team / tiles) : 1;
}

// Where a piece begins along K.
INLINE int piece_start(int k, uint piece, uint pieces) { return piece == pieces ? k : piece * ((uint)k / pieces); }

// Multiplies x + i y by alpha. A real alpha does not mix the parts, so that an infinite one leaves the other alone.
#if PARTS == 1
#define SCALE(type, x, y) ((x) *= alpha_x)
#else
#define SCALE(type, x, y)                                             \
  do {                                                                \
    const type old_x = (x), old_y = (y);                              \
    (x) *= alpha_x, (y) *= alpha_x;                                   \
    if (alpha_y != 0) (x) -= alpha_y * old_y, (y) += alpha_y * old_x; \
  } while (0)
#endif

INLINE element scaled(element value, real alpha_x, real alpha_y) {
#if PARTS == 1
  return value * alpha_x;
#else
  real x = value.x, y = value.y;
  SCALE(real, x, y);
  return (element)(x, y);
#endif
}

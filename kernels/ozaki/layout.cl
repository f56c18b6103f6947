// How the kernels of an emulated product hand data to each other. A "vector" is a row of A or a column of B.
//
// Digits: [tile][plane][step][vector / 8][byte / 16][vector % 8][byte % 16], which the matrix units read as it is.
// Sums: [tile of C][plane][quad]. A quad is what one thread of a 16x8 matrix instruction holds: the entries
// (r, c), (r, c + 1), (r + 8, c) and (r + 8, c + 1).
#define TILE_ROWS 128
#define TILE_COLUMNS 256
#define STEP_BYTES 128
#define QUADS (TILE_ROWS * TILE_COLUMNS / 4)
#define QUADS_TO_16_ROWS 32
#define QUADS_TO_8_COLUMNS 256

INLINE int row_of_quad(int quad) { return quad / 32 % 8 * 16 + quad % 32 / 4; }
INLINE int column_of_quad(int quad) { return quad / 256 * 8 + quad % 4 * 2; }

// Within a step, in pieces of 16 bytes.
INLINE int place_of(int vector, int piece) { return vector / 8 * 64 + piece * 8 + vector % 8; }

// All magnitudes of a vector are below 2^exponent. The rest are upper bounds, in that unit.
typedef struct __attribute__((aligned(16))) {
  int exponent;
  float norm1;   // 0 for a vector that takes no part: it is zero, or holds NaN or Inf
  float norm2;   // never 0
  float spread;  // 1 / the smallest magnitude that is not zero
} summary;

// Sums of four products of bytes.
#if HAS_DP4A
INLINE uint add_unsigned_bytes(uint a, uint b, uint sum) {
  __asm__("dp4a.u32.u32 %0,%1,%2,%0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
INLINE int add_signed_bytes(uint a, uint b, int sum) {
  __asm__("dp4a.s32.s32 %0,%1,%2,%0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
#else
INLINE uint add_unsigned_bytes(uint a, uint b, uint sum) {
  UNROLLED for (int bit = 0; bit < 32; bit += 8) sum += (a >> bit & 255) * (b >> bit & 255);
  return sum;
}
INLINE int add_signed_bytes(uint a, uint b, int sum) {
  UNROLLED for (int bit = 0; bit < 32; bit += 8) sum += (char)(a >> bit) * (char)(b >> bit);
  return sum;
}
#endif

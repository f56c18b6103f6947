// How the kernels of an emulated product hand data to each other. A "vector" is a row of A or a column of B.
//
// A "plane" holds one slice, or the residues of one modulus. lib/ozaki/layout.hpp is the host's copy of this file.
//
// Digits: [tile][plane][step][vector / 8][piece][vector % 8][16 bytes]. A step is 128 bytes of each vector, in eight
// pieces. The matrix units read this order as it is. The places of a step's pieces are:
//
//                 piece 0   piece 1   ...   piece 7
//   vectors 0-7   0-7       8-15            56-63
//   vectors 8-15  64-71     72-79           120-127
//   ...
//
// Sums: [tile of C][plane][quad]. A quad is what one thread of a 16x8 matrix instruction holds: the entries
// (r, c), (r, c + 1), (r + 8, c) and (r + 8, c + 1). The quads of a tile are numbered:
//
//                    columns 0,1   2,3   4,5   6,7   8,9   ...
//   rows 0 and 8             0     1     2     3     256
//   rows 1 and 9             4     5     6     7     260
//   ...
//   rows 16 and 24           32    33    34    35    288
#define TILE_ROWS 128
#define TILE_COLUMNS 256
#define STEP_BYTES 128
#define PIECE_BYTES 16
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

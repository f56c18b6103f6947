// What the variants of the batched integer product share. A job is one plane of one tile of C.
// The host defines DIGIT_BYTES (1 for int8, 2 for bf16) and MODULI.
#define A_STEP (TILE_ROWS * STEP_BYTES / 16)
#define B_STEP (TILE_COLUMNS * STEP_BYTES / 16)

// ozaki::Output
#define OUTPUT_RESIDUES 0
#define OUTPUT_SUMS 1
#define OUTPUT_ADDED 2

// A float holds 1024 products of two digits exactly, so a longer job is cut into runs that are added as integers.
#if DIGIT_BYTES == 2
typedef float accumulator;
#define RUN_STEPS 16
#else
typedef int accumulator;
#define RUN_STEPS (1 << 20)
#endif

#define PRODUCT_ARGUMENTS                                                                                          \
  global const uint4 *restrict a, long a_at, global const uint4 *restrict b, long b_at, global uint *restrict out, \
      long out_at, int rows, int columns, int steps, int planes, int output
#define JOB_AT(index) job_at(index, a + a_at, b + b_at, out + out_at, rows, columns, steps, planes, output)

constant uint moduli[] = {MODULI};

typedef struct {
  global const uint4 *a, *b;
  global uint* out;
  int steps, output;
  int rows, columns;  // from the tile's corner to the end of C. Digits beyond are undefined, and their sums unused.
  uint modulus;
} job;

// The longest jobs come first, and tiles go in strips of 16 so that the operands stay in cache.
INLINE job job_at(uint index, global const uint4* a, global const uint4* b, global uint* out, int rows, int columns,
                  int steps, int planes, int output) {
  const uint down = CEIL_DIV(rows, TILE_ROWS), across = CEIL_DIV(columns, TILE_COLUMNS);
  const uint plane = planes - 1 - index / (down * across), tile = index % (down * across);
  const uint top = tile / (16 * across) * 16, height = LESSER(16, down - top), in_strip = tile - top * across;
  const uint i = top + in_strip % height, j = in_strip / height;
  const bool is_modular = output == OUTPUT_RESIDUES;
  job it;
  it.a = a + ((long)i * planes + (is_modular ? plane : 0)) * steps * A_STEP;
  it.b = b + ((long)j * planes + (is_modular ? plane : planes - 1 - plane)) * steps * B_STEP;
  it.out = out + ((long)(j * down + i) * planes + plane) * (is_modular ? QUADS : 4 * QUADS);
  it.steps = is_modular ? steps : (plane + 1) * steps;
  it.output = output;
  it.rows = rows - i * TILE_ROWS, it.columns = columns - j * TILE_COLUMNS;
  it.modulus = moduli[plane];
  return it;
}

INLINE uint residues_of(const accumulator* quad, uint modulus, uint reciprocal, uint bias) {
  uint packed = 0;
  UNROLLED for (int e = 0; e < 4; ++e) {
    const uint sum = (int)quad[e] + bias, nearly = sum - mul_hi(sum, reciprocal) * modulus;
    packed += min(nearly, nearly - modulus) << 8 * e;
  }
  return packed;
}

// Stores `count` quads, in columns of `height`. Within a column they lie `stride` apart.
#define STORE_RUN(it, is_first_run, sums, first, count, height, stride)                                         \
  do {                                                                                                          \
    global int4* const wide_out = (global int4*)it.out + (first);                                               \
    if (DIGIT_BYTES == 1 && it.output == OUTPUT_RESIDUES) {                                                     \
      const uint reciprocal = UINT_MAX / it.modulus, bias = reciprocal / 2 * it.modulus;                        \
      UNROLLED for (int q = 0; q < count; ++q) {                                                                \
        it.out[(first) + QUAD_AT(q, height, stride)] = residues_of(sums + 4 * q, it.modulus, reciprocal, bias); \
      }                                                                                                         \
    } else if (it.output == OUTPUT_SUMS && (is_first_run)) {                                                    \
      UNROLLED for (int q = 0; q < count; ++q) wide_out[QUAD_AT(q, height, stride)] = quad_of(sums + 4 * q);    \
    } else {                                                                                                    \
      UNROLLED for (int q = 0; q < count; ++q) add_quad(wide_out + QUAD_AT(q, height, stride), sums + 4 * q);   \
    }                                                                                                           \
  } while (false)
#define QUAD_AT(q, height, stride) ((q) % (height) * (stride) + (q) / (height)*QUADS_TO_8_COLUMNS)

INLINE int4 quad_of(const accumulator* quad) { return (int4)((int)quad[0], (int)quad[1], (int)quad[2], (int)quad[3]); }

// It saturates. Only the guard's sums can grow that large, and a saturated one is still a lower bound.
INLINE void add_quad(global int4* to, const accumulator* quad) { *to = add_sat(*to, quad_of(quad)); }

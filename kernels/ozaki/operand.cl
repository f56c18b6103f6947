// Reading A or B. A work-group of 256 takes 32 vectors and 128 terms, and each item a "strand" of every eighth term.
// A strand's 16 digits are stored side by side, which keeps both loads and stores coalesced. That reorders the terms,
// but in A and B alike, so their products are the same.
#define GROUP_VECTORS 32
#define UNIT 128
#define STRAND 16

// A complex product is a real one of twice the depth, in which each column of B has a twin for the imaginary part.
#define FORM_COMPLEX 1
#define FORM_TWINNED 2
#define FORM_CONJUGATED 4

// Strides count elements; `vectors` and `depth` count those of the real product.
#define OPERAND_ARGUMENTS                                                                                          \
  global const double *restrict data, long data_at, long vector_stride, long depth_stride, int vectors, int depth, \
      int form
#define THIS_STRAND(sections) strand_of(data + data_at, vector_stride, depth_stride, vectors, depth, form, sections)

typedef struct {
  int vector, lane, section;  // lane: which of the eight strands; section: which part of the depth
  global const double* first;
  long stride;
  int depth;
  double sign;
} strand;

INLINE strand strand_of(global const double* data, long vector_stride, long depth_stride, int vectors, int depth,
                        int form, uint sections) {
  // Neighbouring items and groups follow the direction in which memory is contiguous.
  const bool is_across = vector_stride < depth_stride;
  const uint item = get_local_id(0), group = get_group_id(0), bands = CEIL_DIV(vectors, GROUP_VECTORS);
  strand it;
  it.vector = is_across ? group % bands * GROUP_VECTORS + item % 32
                        : group / sections * GROUP_VECTORS + item / 32 * 4 + item % 4;
  it.lane = is_across ? item / 32 : item / 4 % 8;
  it.section = is_across ? group / bands : group % sections;
  it.depth = depth - it.lane;

  const int is_complex = form & FORM_COMPLEX, is_twinned = (form & FORM_TWINNED) != 0;
  const int is_odd = it.lane & is_complex, is_twin = it.vector & is_twinned, is_imaginary = is_odd ^ is_twin;
  const long element = (it.vector >> is_twinned) * vector_stride + (it.lane >> is_complex) * depth_stride;
  it.first = data + element * (1 + is_complex) + is_imaginary;
  it.stride = 8 * depth_stride;
  it.sign = (is_imaginary && (form & FORM_CONJUGATED)) != (is_twinned && is_odd && !is_twin) ? -1 : 1;
  return it;
}

// The terms as they are stored, without `it.sign`. Those past the end are zero.
INLINE void load_strand(strand it, int unit, double* terms) {
  global const double* from = it.first + (long)unit * STRAND * it.stride;
  const int left = it.depth - unit * UNIT;
  UNROLLED for (int t = 0; t < STRAND; ++t) terms[t] = 8 * t < left ? from[t * it.stride] : 0;
}

INLINE double power_of_two(int exponent) { return as_double((long)(exponent + 1023) << 52); }

// The terms of the strand's section times 2^shift. That factor may exceed a double's range, so it is applied in halves.
INLINE void load_scaled(strand it, int shift, double* terms) {
  load_strand(it, it.section, terms);
  const double first = it.sign * power_of_two(shift / 2), second = power_of_two(shift - shift / 2);
  UNROLLED for (int t = 0; t < STRAND; ++t) terms[t] = terms[t] * first * second;
}

// The nearest integer to a term below 2^118, as high * 2^56 + low.
INLINE void split_integer(double term, long* high, long* low) {
  const double upper = rint(term * 0x1p-56);
  *high = (long)upper;
  *low = (long)rint(term - upper * 0x1p56);
}

// What every kernel that makes digits is given. `tile` is TILE_ROWS for A and TILE_COLUMNS for B.
#define DIGITS_ARGUMENTS                                                                                \
  OPERAND_ARGUMENTS, global const summary *restrict summaries, long summaries_at, global uint4 *digits, \
      long digits_at, int tile, int planes

// Where the strand goes in plane 0. Steps lie 8 * tile apart, and planes `steps` times as far.
INLINE long place_of_strand(strand it, int tile, int planes, int steps, int steps_per_unit) {
  const long first_step = (long)((uint)it.vector / tile) * planes * steps + it.section * steps_per_unit;
  return first_step * 8 * tile + place_of(it.vector & (tile - 1), it.lane);
}

INLINE uint4 pack_bytes(const uint* bytes) {
  uint words[4];
  UNROLLED for (int w = 0; w < 4; ++w) {
    words[w] = bytes[4 * w] + (bytes[4 * w + 1] << 8) + (bytes[4 * w + 2] << 16) + (bytes[4 * w + 3] << 24);
  }
  return (uint4)(words[0], words[1], words[2], words[3]);
}

// Scheme II: a plane of residues for each of up to MAX_PLANES moduli. The host defines WORDS, the 32-bit words of a
// scaled term, and LIMBS, the 40-bit limbs of the product of the moduli. CrtTables of lib/ozaki/scheme.hpp
// makes the tables.

// The largest power of two by which the vector can be scaled with its 2-norm staying within `limit`. Subtracting two
// floats as integers leaves floor(log2) of their quotient in the exponent field.
INLINE int shift_of(summary vector, float limit) {
  return ((as_int(limit) - as_int(vector.norm2)) >> 23) - vector.exponent;
}

// For one modulus. A term is congruent to `offset` plus the sum of its bytes times the bytes of `weights`.
typedef struct __attribute__((aligned(16))) {
  uint weights[4];
  uint offset, modulus, reciprocal, unused;
} reducer;

// The term as one or two 64-bit integers. 2^63 is added to each to make it unsigned; the reducer's `offset` undoes
// that.
INLINE void to_words(double term, uint* words) {
  long halves[2];
  if (WORDS == 2) {
    halves[0] = (long)rint(term);
  } else {
    split_integer(term, &halves[1], &halves[0]);
  }
  UNROLLED for (int w = 0; w < WORDS; ++w) words[w] = (halves[w / 2] ^ LONG_MIN) >> 32 * (w % 2);
}

kernel __attribute__((reqd_work_group_size(256, 1, 1))) void cut(DIGITS_ARGUMENTS, float limit,
                                                                 global const reducer* restrict table, long table_at) {
  const int units = CEIL_DIV(depth, UNIT);
  const strand it = THIS_STRAND(units);
  if (it.vector >= vectors) return;
  double terms[STRAND];
  load_scaled(it, shift_of(summaries[summaries_at + it.vector], limit), terms);
  uint words[STRAND][WORDS];
  UNROLLED for (int t = 0; t < STRAND; ++t) to_words(terms[t], words[t]);

  digits += digits_at + place_of_strand(it, tile, planes, units, 1);
  for (int plane = 0; plane < planes; ++plane, digits += 8L * tile * units) {
    const reducer by = table[table_at + plane];
    uint bytes[STRAND];
    UNROLLED for (int t = 0; t < STRAND; ++t) {
      uint sum = by.offset;
      UNROLLED for (int w = 0; w < WORDS; ++w) sum = add_unsigned_bytes(words[t][w], by.weights[w], sum);
      bytes[t] = sum - (uint)((ulong)sum * by.reciprocal >> 32) * by.modulus;
    }
    *digits = pack_bytes(bytes) ^ 0x80808080;  // `offset` has added the 128 that this subtracts
  }
}

typedef struct __attribute__((aligned(16))) {
  double limbs[7];
  double inverse;
} big_number;

// table[0] is P, the product of the moduli, and table[1 + plane] is P over that plane's modulus, or zero. The digits of
// A carry the modular inverses, so the result is the sum of residue * table, less the nearest multiple of P.
// Each limb of it is exact.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void combine(global const uint* restrict sums, long sums_at,
                                                                     RESULT_ARGUMENTS, float limit,
                                                                     global const big_number* restrict table,
                                                                     long table_at) {
  const target it = THIS_TARGET();
  if (!it.is_inside) return;
  sums += sums_at + (long)it.tile * planes * QUADS + it.quad, table += table_at;
  uint packed[MAX_PLANES];
  UNROLLED for (int plane = 0; plane < MAX_PLANES; ++plane) packed[plane] = plane < planes ? sums[plane * QUADS] : 0;

  double4 limbs[LIMBS];
  UNROLLED for (int l = 0; l < LIMBS; ++l) limbs[l] = 0;
  UNROLLED for (int plane = 0; plane < MAX_PLANES; ++plane) {
    const uint four = packed[plane];
    const double4 residues = (double4)(four & 255, four >> 8 & 255, four >> 16 & 255, four >> 24);
    UNROLLED for (int l = 0; l < LIMBS; ++l) limbs[l] += residues * table[1 + plane].limbs[l];
  }
  double4 roughly = limbs[LIMBS - 1];
  UNROLLED for (int l = LIMBS - 2; l >= 0; --l) roughly = roughly * 0x1p40 + limbs[l];
  const double4 multiple = rint(roughly * table->inverse);
  wide number = {limbs[LIMBS - 1] - multiple * table->limbs[LIMBS - 1], (double4)0};
  UNROLLED for (int l = LIMBS - 2; l >= 0; --l) {
    number = with_digit(number, 0x1p40, limbs[l] - multiple * table->limbs[l]);
  }
  store_result(it, number,
               (int4)(shift_of(it.upper, limit), shift_of(it.lower, limit), shift_of(it.left, limit),
                      shift_of(it.right, limit)));
}

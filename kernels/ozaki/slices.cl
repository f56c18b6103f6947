// Scheme I: a plane for each signed 8-bit digit, stored in DIGIT_BYTES as int8 or bf16. A's planes begin with the
// leading digit and B's end with it, so that all pairs of one weight are a single run of steps in both.

// Two bits stay free for the sign and the carry.
INLINE int shift_of(summary vector, int planes) { return 8 * planes - 2 - vector.exponent; }

// `bytes` hold the digits plus 128.
INLINE void store_digits(global uint4* to, int tile, const uint* bytes) {
  if (DIGIT_BYTES == 1) {
    *to = pack_bytes(bytes) ^ 0x80808080;
    return;
  }
  uint pairs[STRAND / 2];
  UNROLLED for (int p = 0; p < STRAND / 2; ++p) {
    pairs[p] = as_uint(bytes[2 * p] - 128.0f) >> 16 | as_uint(bytes[2 * p + 1] - 128.0f);
  }
  to[0] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
  to[8 * tile] = (uint4)(pairs[4], pairs[5], pairs[6], pairs[7]);
}

kernel __attribute__((reqd_work_group_size(256, 1, 1))) void cut(DIGITS_ARGUMENTS) {
  const int units = CEIL_DIV(depth, UNIT), steps = units * DIGIT_BYTES;
  const strand it = THIS_STRAND(units);
  if (it.vector >= vectors) return;
  double terms[STRAND];
  load_scaled(it, shift_of(summaries[summaries_at + it.vector], planes), terms);
  // Signed digits need carries. After adding 128 to every byte in one addition, each byte is its digit plus 128.
  // `low` has seven digits, and `high` eight.
  long high[STRAND], low[STRAND];
  UNROLLED for (int t = 0; t < STRAND; ++t) {
    split_integer(terms[t], &high[t], &low[t]);
    low[t] += 0x80808080808080L;
    high[t] = (ulong)high[t] + (low[t] >> 56) + 0x8080808080808080UL;
  }
  digits += digits_at + place_of_strand(it, tile, planes, steps, DIGIT_BYTES);
  for (int digit = 0; digit < planes; ++digit) {
    uint bytes[STRAND];
    UNROLLED for (int t = 0; t < STRAND; ++t) bytes[t] =
        (digit < 7 ? low[t] : high[t]) >> 8 * (digit < 7 ? digit : digit - 7) & 255;
    const int plane = tile == TILE_ROWS ? planes - 1 - digit : digit;
    store_digits(digits + 8L * tile * steps * plane, tile, bytes);
  }
}

// Plane p of the sums holds the pairs of digits that lie p places below the leading pair.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void combine(global const int4* restrict sums, long sums_at,
                                                                     RESULT_ARGUMENTS) {
  const target it = THIS_TARGET();
  if (!it.is_inside) return;
  sums += sums_at + (long)it.tile * planes * QUADS + it.quad;
  wide number = {(double4)0, (double4)0};
  for (int plane = 0; plane < planes; ++plane) {
    number = with_digit(number, 256, convert_double4(sums[plane * QUADS]));
  }
  const int dropped = 8 * (planes - 1);
  store_result(it, number,
               (int4)(shift_of(it.upper, planes) - dropped, shift_of(it.lower, planes) - dropped,
                      shift_of(it.left, planes), shift_of(it.right, planes)));
}

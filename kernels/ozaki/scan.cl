// Finds each vector's summary in one pass over the data, and in a fixed order.

// What is known of a part of a vector. Magnitudes are held as their bits: as integers they have the same order, with
// Inf and NaN on top. The sums are scaled by the exponent of `largest`, so that they cannot overflow.
typedef struct {
  ulong largest, below_smallest;  // the smallest minus 1, so that a zero wraps around and does not count
  double sum, squares;
} partial;

// The exponent field, within the range where its power of two has a normal inverse.
INLINE int field_of(ulong magnitude) { return clamp((int)(magnitude >> 52), 1, 2045); }

INLINE partial rescaled(partial part, ulong largest) {
  const double ratio = power_of_two(max(field_of(part.largest) - field_of(largest), -1023));  // 0 at -1023
  const partial result = {largest, part.below_smallest, part.sum * ratio, part.squares * ratio * ratio};
  return result;
}

INLINE partial merged(partial a, partial b) {
  const ulong largest = max(a.largest, b.largest);
  a = rescaled(a, largest), b = rescaled(b, largest);
  const partial result = {largest, min(a.below_smallest, b.below_smallest), a.sum + b.sum, a.squares + b.squares};
  return result;
}

INLINE partial with_terms(partial part, const double* terms) {
  ulong largest = part.largest;
  UNROLLED for (int t = 0; t < STRAND; ++t) {
    const ulong magnitude = as_ulong(terms[t]) & LONG_MAX;
    largest = max(largest, magnitude);
    part.below_smallest = min(part.below_smallest, magnitude - 1);
  }
  part = rescaled(part, largest);
  const double scale = power_of_two(1023 - field_of(largest));
  UNROLLED for (int t = 0; t < STRAND; ++t) {
    const double term = fabs(terms[t]) * scale;
    part.sum += term;
    part.squares += term * term;
  }
  return part;
}

// Leaves `sections` partials for each vector.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void scan(OPERAND_ARGUMENTS, global partial* partials,
                                                                  long partials_at, int sections) {
  local partial lanes[8][GROUP_VECTORS];
  const strand it = THIS_STRAND(sections);
  const int units = CEIL_DIV(depth, UNIT), share = CEIL_DIV(units, sections);
  const int end = it.vector < vectors ? min(units, (it.section + 1) * share) : 0;
  partial part = {0, ULONG_MAX, 0, 0};
  for (int unit = it.section * share; unit < end; ++unit) {
    double terms[STRAND];
    load_strand(it, unit, terms);
    part = with_terms(part, terms);
  }
  lanes[it.lane][it.vector % GROUP_VECTORS] = part;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (it.lane == 0 && it.vector < vectors) {
    for (int lane = 1; lane < 8; ++lane) part = merged(part, lanes[lane][it.vector % GROUP_VECTORS]);
    partials[partials_at + (long)it.vector * sections + it.section] = part;
  }
}

// `listed` counts the vectors with NaN or Inf, and then holds the first MAX_LISTED of them.
kernel void summarize(global const partial* partials, long partials_at, int sections, int vectors,
                      global summary* summaries, long summaries_at, global int* listed, long listed_at) {
  const int vector = get_global_id(0);
  if (vector >= vectors) return;
  partials += partials_at + (long)vector * sections;
  partial all = partials[0];
  for (int section = 1; section < sections; ++section) all = merged(all, partials[section]);

  summary result = {0, 0, 1, 0};
  if (all.largest >= as_ulong((double)INFINITY)) {
    const int position = atomic_inc(listed + listed_at);
    if (position < MAX_LISTED) listed[listed_at + 1 + position] = vector;
  } else if (all.largest != 0) {
    const int field = all.largest >> 52;
    result.exponent = field > 0 ? field - 1022 : -1010 - (int)clz(all.largest);
    const double margin = 1.0001;  // above all rounding, here and in the guard
    const double unit = margin * power_of_two(field_of(all.largest) - 1023 - result.exponent);
    result.norm1 = all.sum * unit;
    result.norm2 = sqrt(all.squares) * unit;
    result.spread = margin / ldexp(as_double(all.below_smallest + 1), -result.exponent);
  }
  summaries[summaries_at + vector] = result;
}

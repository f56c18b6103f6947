// In-place transposes on any GPU. A work-group reads `blocks` whole blocks into registers, PER_ITEM words for
// each work-item, and writes them back through local memory, so that both directions are coalesced.
// A WORD is an integer as wide as an element, which keeps every bit of a NaN.
#define WINDOW (GROUP * PER_WINDOW)
#define PADDED(i) ((i) + (i) / 32)

// Exact for the few thousand words that a group holds, and much faster than an integer division.
inline int quotient(int dividend, float reciprocal) { return (int)((dividend + 0.5f) * reciprocal); }

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void transpose(global const int* offsets, long offsets_at,
                                                                         global WORD* data, long data_at, int count,
                                                                         int m, int n, int blocks) {
  local WORD window[PADDED(WINDOW)];
  const int item = get_local_id(0), first = get_group_id(0) * blocks, area = m * n;
  const int words = min(blocks, count - first) * area;
  const float per_area = 1.0f / area, per_m = 1.0f / m;
  offsets += offsets_at + first;
  data += data_at;

  WORD held[PER_ITEM];
#pragma unroll
  for (int i = 0; i < PER_ITEM; ++i) {
    const int word = min(i * GROUP + item, words - 1), block = quotient(word, per_area);
    held[i] = data[(long)offsets[block] + (word - block * area)];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);

  for (int start = 0; start < words; start += WINDOW) {
#pragma unroll
    for (int i = 0; i < PER_ITEM; ++i) {
      const int word = i * GROUP + item, base = quotient(word, per_area) * area;
      const int column = quotient(word - base, per_m), row = word - base - column * m;
      const uint target = base + row * n + column - start;
      if (word < words && target < WINDOW) window[PADDED(target)] = held[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < PER_WINDOW; ++i) {
      const int at = i * GROUP + item, word = start + at, block = quotient(word, per_area);
      if (word < words) data[(long)offsets[block] + (word - block * area)] = window[PADDED(at)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

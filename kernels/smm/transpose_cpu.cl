// In-place transposes on a CPU: a work-item takes `blocks` blocks, each through a copy of up to AREA words.

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transpose(global const int* offsets, long offsets_at,
                                                                     global WORD* data, long data_at, int count, int m,
                                                                     int n, int blocks) {
  WORD copy[AREA];
  const int first = get_global_id(0) * blocks, last = first + min(blocks, count - first);
  for (int entry = first; entry < last; ++entry) {
    global WORD* block = data + data_at + offsets[offsets_at + entry];
    for (int word = 0; word < m * n; ++word) copy[word] = block[word];
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < n; ++j) block[i * n + j] = copy[j * m + i];
    }
  }
}

// A work-item's block, and the number of blocks. PoCL 7.1 silently skips a kernel that calls the built-in functions in
// a loop over the dimensions, or that chooses among them, so these multiply.
static inline size_t xs_block_id(uint d) {
  return (d == 0) * get_group_id(0) + (d == 1) * get_group_id(1) + (d == 2) * get_group_id(2);
}

static inline size_t xs_grid_size(uint d) {
  return (d == 0) * get_num_groups(0) + (d == 1) * get_num_groups(1) + (d == 2) * get_num_groups(2) + (d > 2);
}

// Each block stores its index and the grid's size, as numbers with a decimal digit for each dimension.
kernel void check(global float* results) {
  size_t id = 0, size = 0;
  for (uint d = 0; d < 4; ++d) id = 10 * id + xs_block_id(d), size = 10 * size + xs_grid_size(d);
  results += 2 * ((get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0));
  results[0] = id, results[1] = size;
}

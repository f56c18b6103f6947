// Each work-item finds the largest difference in its share of two arrays. A NaN counts as infinite.

kernel void largest_difference(global const real* x, long x_at, global const real* y, long y_at, long count,
                               global real* largest, long largest_at) {
  real most = 0;
  const long items = get_global_size(0), share = CEIL_DIV(count, items), item = get_global_id(0);
  for (long step = 0; step < share; ++step) {
    const long at = IS_CPU ? item * share + step : step * items + item;
    const real difference = at < count ? x[x_at + at] - y[y_at + at] : 0;
    const real size = difference != difference ? (real)INFINITY : difference < 0 ? -difference : difference;
    most = size > most ? size : most;
  }
  largest[largest_at + item] = most;
}

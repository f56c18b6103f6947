// For the peak rate of the FP64 tensor cores: a tile of smm/tensor_tile.cl, `steps` times, with no loads.

kernel void peak(global real* result, long result_at, int steps) {
  tile sum = {{{{{0}}}}};
  slice operands;
  UNROLLED for (int i = 0; i < TILE_M; ++i) operands.a[i] = 1.0 / (3 + i + lane_id());
  UNROLLED for (int j = 0; j < TILE_N; ++j) operands.b[j] = 1.0 / (7 + j + lane_id());
  for (int step = 0; step < steps; ++step) multiply_slices(&sum, &operands, 1, 8 * TILE_M, 8 * TILE_N);
  double total = 0;
  UNROLLED for (int j = 0; j < TILE_N; ++j) {
    UNROLLED for (int i = 0; i < TILE_M; ++i) total += sum.part[0][j][i][0] + sum.part[0][j][i][1];
  }
  result[result_at + get_global_id(0)] = total;
}

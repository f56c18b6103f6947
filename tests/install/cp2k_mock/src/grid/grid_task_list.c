/* Makes a list of one task again, and collocates and integrates it. Returns where that ran, or "wrong". */
#include "gpu/grid_gpu_task_list.h"

#if defined(__OFFLOAD_CUDA) && defined(__OFFLOAD) && !defined(__NO_OFFLOAD_GRID)
#include <libxstream.h>

static bool is_near(double value, double expected) { return value - expected < 1e-10 && expected - value < 1e-10; }

static offload_buffer buffer_of(double* values, size_t size) {
  return (offload_buffer){size, values, libxstream_memdev_allocate(size)};
}

const char* run_task(int l) {
  /* Two s functions on one atom. Their product exp(-r^2) sums to pi^(3/2) over the volume of a point. */
  enum { kPoints = 8 * 9 * 10 };
  const double sum = 5.568327996831708 * 64, dh[9] = {0.25, 0, 0, 0, 0.25, 0, 0, 0, 0.25};
  const double dh_inv[9] = {4, 0, 0, 0, 4, 0, 0, 0, 4}, position[3] = {0.3, 0.1, 1.2}, rab[3] = {0}, radius = 6;
  const int zeros[3] = {0}, points[3] = {8, 9, 10};
  int one = 1;
  double weight = 1, exponent = 0.5, density = 0.7, values[kPoints], results[2] = {-1, -1}, total = 0;
  const grid_basis_set set = {1, 1, 1, 1, &l, &l, &one, &one, &one, &weight, &exponent}, *sets = &set;
  offload_buffer pab = buffer_of(&density, sizeof density), hab = buffer_of(results, sizeof results);
  offload_buffer grid = buffer_of(values, sizeof values), *grids = &grid;

  mock_device_tasks = mock_host_calls = 0;
  grid_gpu_task_list* list = NULL;
  for (int round = 0; round < 2; ++round) {
    grid_gpu_create_task_list(true, 1, 1, 1, 1, 1, zeros, position, &one, &sets, &one, &one, &one, &one, &one, &one,
                              &one, zeros, &one, &radius, rab, points, points, zeros, zeros, dh, dh_inv, &list);
  }
  for (int i = 0; i < kPoints; ++i) values[i] = 1;
  grid_gpu_integrate_task_list(list, false, 1, NULL, (const offload_buffer**)&grids, &hab, NULL, NULL);
  grid_gpu_collocate_task_list(list, GRID_FUNC_AB, 1, &pab, &grids);
  grid_gpu_free_task_list(list);
  for (int i = 0; i < kPoints; ++i) total += values[i];

  if (mock_host_lists != 0 || mock_device_tasks + mock_host_calls != 2) return "wrong";
  if (mock_host_calls == 2) return "host";
  return is_near(results[0], sum) && results[1] == 0 && is_near(total, density * sum) ? "device" : "wrong";
}
#else
const char* run_task(int l) { return l >= 0 ? "none" : "wrong"; }
#endif

// Integration. A team of LANES work-items finds the moments of the grid under one task's Gaussian. Each lane sums a
// plane of constant x, so that the team reads along the grid's rows, and the planes then meet in local memory.
//
// A lane holds POWERS powers of y and of z. Below that degree, sum_plane() is compiled for each number of `powers`.
// From there on (`is_block`), the sphere is gone through once for each block of powers, from (power_y, power_z) on.

#if USES_PTX
#define TEAM_BARRIER() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define TEAM_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)  // TEAMS is 1
#endif

// The padding spreads the rows over the banks.
typedef struct {
  double planes[POWERS * POWERS][LANES + 1], weights[POWERS][LANES + 1], seeds[SEEDS];
} Shared;

INLINE void share_plane(local Shared* shared, int lane, int degree, int power_y, int power_z, global const Level* level,
                        global const short* bounds, global const Sphere* sphere, global const double* grid, int x) {
  double sums[POWERS][POWERS] = {{0}};
#define SUM_PLANE(powers, is_block) \
  sum_plane(sums, powers, is_block, power_y, power_z, level, bounds, sphere, shared->seeds, grid, x)
  if (layer_of(x) <= sphere->reach[0]) {
    if (degree >= POWERS) {
      SUM_PLANE(POWERS, true);
    } else if (degree == 0) {
      SUM_PLANE(1, false);
    } else if (degree == 1) {
      SUM_PLANE(2, false);
    } else if (degree == 2) {
      SUM_PLANE(3, false);
    } else if (degree == 3) {
      SUM_PLANE(4, false);
    } else {
      SUM_PLANE(5, false);
    }
  }
  UNROLLED for (int y = 0; y < POWERS; ++y) {
    UNROLLED for (int z = 0; z < POWERS; ++z) {
      if (y + z <= degree) shared->planes[y * POWERS + z][lane] = sums[y][z];
    }
  }
}

// Sums the planes, for the block of moments that starts at these powers.
INLINE void sum_over_x(global double* moments, bool is_first, local const Shared* shared, int lane, int degree,
                       int power_x, int power_y, int power_z) {
  const int rest = degree - power_x - power_y - power_z, side = min(rest + 1, POWERS);
  ROLLED for (int index = lane; index < side * side * side; index += LANES) {
    const int x = index % side, y = index / side % side, z = index / side / side;
    if (x + y + z > rest) continue;
    global double* moment = moments + coefficient_index(degree, power_x + x, power_y + y, power_z + z);
    double sum = is_first ? 0 : *moment;
    UNROLLED_BY(8) for (int k = 0; k < LANES; ++k) sum += shared->planes[y * POWERS + z][k] * shared->weights[x][k];
    *moment = sum;
  }
}

// A work-group has `run` tasks for each of its teams. They are neighbours, and share the grid in the cache.
__attribute__((reqd_work_group_size(TEAMS * LANES, 1, 1))) kernel void integrate(
    global const char* list, long list_at, int level_index, int first, int count, int raise, uint base,
    global double* moments, long moments_at, int run, global const double* grid, long grid_at) {
  local Shared of_teams[TEAMS];
  const int lane = get_local_id(0) % LANES, team = TEAMS == 1 ? 0 : get_local_id(0) / LANES;
  local Shared* shared = of_teams + team;
  list += list_at, moments += moments_at, grid += grid_at;
  global const Level* level = TABLE(Level, list, LEVELS) + level_index;
  const int start = get_group_id(0) * run * TEAMS, end = first + min(count, start + run * TEAMS);

  ROLLED for (int task = first + start + team; task < end; task += TEAMS) {
    global const Sphere* sphere = TABLE(Sphere, list, SPHERES) + task;
    global double* own = moments + (first_coefficient(sphere, task, raise) - base);
    const int degree = sphere->degree + raise;
    if (lane < SEEDS) shared->seeds[lane] = seed_of(level, sphere, lane);
    TEAM_BARRIER();
    // The lanes take the next LANES / 2 layers on either side of the centre.
    ROLLED for (int layer = 0, power_y = 0, power_z = 0; layer <= sphere->reach[0];) {
      const int x = lane - (LANES / 2 - 1) + (lane < LANES / 2 ? -layer : layer);
      share_plane(shared, lane, degree, power_y, power_z, level, TABLE(short, list, BOUNDS), sphere, grid, x);
      const double distance = x * spacing_of(level, 0) - sphere->shift[0];
      double weight = plane_factor(sphere, distance);
      ROLLED for (int power_x = 0; power_x + power_y + power_z <= degree; power_x += POWERS) {
        UNROLLED for (int k = 0; k < POWERS; ++k) shared->weights[k][lane] = weight, weight *= distance;
        TEAM_BARRIER();
        sum_over_x(own, layer == 0, shared, lane, degree, power_x, power_y, power_z);
        TEAM_BARRIER();
      }
      power_z += POWERS;
      if (power_y + power_z > degree) power_y += POWERS, power_z = 0;
      if (power_y > degree) layer += LANES / 2, power_y = 0;
    }
  }
}

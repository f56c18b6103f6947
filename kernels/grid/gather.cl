// Collocation. A work-group sums one chunk of nearby tasks on one tile, and a work-item holds a column of that tile in
// registers. Tiles lie in unwrapped coordinates, so periodic images and masks matter only to the final addition.

// The coefficients of the highest powers of y come from local memory, in unrolled code. They are the first 20.
#define STAGED_DEGREE 3

// Of one task on one tile. Each lane makes an entry.
typedef struct __attribute__((aligned(16))) {
  double distances[LANES], gaussians[LANES], staged[LANES];
} Tables;

// `c` has a polynomial of that degree in x and z.
INLINE double staged_row(local const double* c, int degree, double x, double z) {
  double value = c[0];
  UNROLLED for (int b = 1; b <= STAGED_DEGREE; ++b) {
    double inner = c[b * (b + 1) / 2];
    UNROLLED for (int k = 1; k <= STAGED_DEGREE; ++k) {
      if (k <= b) inner = inner * x + c[b * (b + 1) / 2 + k];
    }
    if (b <= degree) value = value * z + inner;
  }
  return value;
}

INLINE double later_row(global const double* c, int degree, double x, double z) {
  double value = 0;
  ROLLED for (int b = 0; b <= degree; ++b) {
    double inner = *c++;
    ROLLED for (int k = 0; k < b; ++k) inner = inner * x + *c++;
    value = value * z + inner;
  }
  return value;
}

// Adds one task to a column, by Horner's rule in y. `staged_degree` is the lesser of its degree and STAGED_DEGREE,
// as a constant.
INLINE void add_task(double* sums, int staged_degree, int degree, global const double* coefficients,
                     local const Tables* tables, Column column, int lane_x, int lane_z) {
  const double x = tables->distances[AT_X + lane_x], z = tables->distances[AT_Z + lane_z];
  const double factor = column_factor(tables->gaussians, lane_x, lane_z);
  double rows[STAGED_DEGREE + 1], values[TILE_Y];
  UNROLLED for (int a = 0; a <= STAGED_DEGREE; ++a) {
    if (a <= staged_degree) rows[a] = factor * staged_row(tables->staged + coefficient_count(a - 1), a, x, z);
  }
  UNROLLED for (int y = 0; y < TILE_Y; ++y) {
    values[y] = rows[0];
    UNROLLED for (int a = 1; a <= STAGED_DEGREE; ++a) {
      if (a <= staged_degree) values[y] = values[y] * tables->distances[AT_Y + y] + rows[a];
    }
  }
  // Volatile, or the distances would stay in as many registers as the values.
  volatile local const double* distances = tables->distances + AT_Y;
  ROLLED for (int a = STAGED_DEGREE + 1; staged_degree == STAGED_DEGREE && a <= degree; ++a) {
    const double row = factor * later_row(coefficients + coefficient_count(a - 1), a, x, z);
    UNROLLED for (int y = 0; y < TILE_Y; ++y) values[y] = values[y] * distances[y] + row;
  }
  add_column(sums, values, column, tables->gaussians);
}

// The chunk that has this tile, where the first chunk's first tile is 0.
INLINE global const Chunk* chunk_of(global const Chunk* chunks, int count, uint tile) {
  int low = 0;
  ROLLED for (int high = count; high - low > 1;) {
    const int middle = (low + high) / 2;
    if (chunks[middle].first_tile - chunks->first_tile <= tile) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return chunks + low;
}

INLINE bool is_hit(global const short* bounds, global const Sphere* sphere, const int* corner) {
  const int layers[3] = {nearest_layer(corner[0] - sphere->centre[0], TILE_X),
                         nearest_layer(corner[1] - sphere->centre[1], TILE_Y),
                         nearest_layer(corner[2] - sphere->centre[2], TILE_Z)};
  return layers[0] <= sphere->reach[0] && layers[1] <= sphere->reach[1] && layers[2] <= sphere->reach[2] &&
         touches(bounds, sphere, layers);
}

INLINE void describe_hit(local Hit* hit, global const Level* level, global const Sphere* sphere, const int* corner) {
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const int point = corner[axis] - sphere->centre[axis];
    hit->corner[axis] = point;
    hit->offset[axis] = point * spacing_of(level, axis) - sphere->shift[axis];
  }
  hit->exponent = sphere->exponent, hit->radius = sphere->radius;
  hit->bounds = sphere->bounds, hit->reach_x = sphere->reach[0], hit->reach_z = sphere->reach[2];
}

INLINE void add_to_grid(global double* grid, global const Level* level, int mask, int x, int y, int z,
                        const double* sums) {
  x = wrapped(x, level->period[0]), y = wrapped(y, level->period[1]), z = wrapped(z, level->period[2]);
  if (!is_within(x, open_range(level, mask, 0)) || !is_within(z, open_range(level, mask, 2))) return;
  const int2 open_y = open_range(level, mask, 1);
  const int row = level->size[0], period = level->period[1];
  grid += z * level->size[1] * row + x;
  UNROLLED for (int k = 0; k < TILE_Y; ++k) {
    add_real_if(sums[k] != 0 && is_within(y, open_y), grid + (long)y * row, sums[k]);
    y = y + 1 == period ? 0 : y + 1;
  }
}

__attribute__((reqd_work_group_size(LANES, 1, 1))) kernel void gather(
    global const char* list, long list_at, int level_index, int first_chunk, int chunk_count, int raise, uint base,
    global const double* coefficients, long coefficients_at, global double* grid, long grid_at) {
  local Hit hits[LANES];
  local int hit_count;
  local Tables tables;
  list += list_at, coefficients += coefficients_at;
  global const Level* level = TABLE(Level, list, LEVELS) + level_index;
  global const Sphere* spheres = TABLE(Sphere, list, SPHERES);
  global const short* bounds = TABLE(short, list, BOUNDS);
  global const Chunk* chunks = TABLE(Chunk, list, CHUNKS) + first_chunk;
  global const Chunk* chunk = chunk_of(chunks, chunk_count, get_group_id(0));
  const int tile = get_group_id(0) - (chunk->first_tile - chunks->first_tile), end = chunk->first + chunk->count;
  const int corner[3] = {chunk->corner[0] + tile % chunk->tiles[0] * TILE_X,
                         chunk->corner[1] + tile / chunk->tiles[0] % chunk->tiles[1] * TILE_Y,
                         chunk->corner[2] + tile / chunk->tiles[0] / chunk->tiles[1] * TILE_Z};
  const int lane = get_local_id(0), x = lane % TILE_X, z = lane / TILE_X;
  // This lane's entry of the tables.
  const int axis = lane < AT_X ? 1 : lane < AT_Z ? 0 : 2;
  const double step = (lane - (lane < AT_X ? AT_Y : lane < AT_Z ? AT_X : AT_Z)) * spacing_of(level, axis);

  double sums[TILE_Y] = {0};
  int done = 0;
  if (lane == 0) hit_count = 0;
  ROLLED for (int batch = chunk->first; batch < end; batch += LANES) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int task = batch + lane;
    if (task < end && is_hit(bounds, spheres + task, corner)) {
      local Hit* hit = hits + atomic_inc(&hit_count) % LANES;
      describe_hit(hit, level, spheres + task, corner);
      hit->degree = spheres[task].degree + raise;
      hit->coefficients = first_coefficient(spheres + task, task, raise) - base;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (const int found = hit_count; done < found; ++done) {
      local const Hit* hit = hits + done % LANES;
      const int degree = hit->degree;
      global const double* own = coefficients + hit->coefficients;
      const double coefficient = lane < coefficient_count(degree) ? own[lane] : 0;
      Column column;
      find_column(&column, level, bounds, hit, x, z);
      const double distance = hit->offset[axis] + step;
      tables.distances[lane] = distance, tables.gaussians[lane] = gaussian_entry(level, hit, distance);
      tables.staged[lane] = coefficient;
      barrier(CLK_LOCAL_MEM_FENCE);
#define ADD_TASK(staged_degree) add_task(sums, staged_degree, degree, own, &tables, column, x, z)
      if (column.points != 0) {
        if (degree == 0) {
          ADD_TASK(0);
        } else if (degree == 1) {
          ADD_TASK(1);
        } else if (degree == 2) {
          ADD_TASK(2);
        } else {
          ADD_TASK(3);
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  if (done > 0) add_to_grid(grid + grid_at, level, chunk->mask, corner[0] + x, corner[1], corner[2] + z, sums);
}

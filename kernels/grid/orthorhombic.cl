// The orthorhombic rule: the Gaussian is a product of one along each axis, and a table says which points it covers.
// For each layer in z and x, that has the last layer in y, or -1. A row of -1 ends it.

INLINE double spacing_of(global const Level* level, int axis) { return level->spacing[axis]; }

// Whether a sphere touches a tile that overlaps its box. `layers` are the tile's innermost.
INLINE bool touches(global const short* bounds, global const Sphere* sphere, const int* layers) {
  return layers[1] <= bounds[sphere->bounds + layers[2] * (sphere->reach[0] + 1) + layers[0]];
}

typedef struct {
  uint points;
} Column;

INLINE void find_column(Column* column, global const Level* level, global const short* bounds, local const Hit* hit,
                        int x, int z) {
  const int layer_x = layer_of(hit->corner[0] + x), layer_z = layer_of(hit->corner[2] + z);
  const bool is_in_box = layer_x <= hit->reach_x && layer_z <= hit->reach_z;
  const int last = is_in_box ? bounds[hit->bounds + layer_z * (hit->reach_x + 1) + layer_x] : -1;
  column->points = column_bits(-last - hit->corner[1], last + 1 - hit->corner[1]);
}

// An entry of a tile's table of Gaussians.
INLINE double gaussian_entry(global const Level* level, local const Hit* hit, double distance) {
  return exp(-hit->exponent * distance * distance);
}

// The part of the Gaussian that is the same all along a column.
INLINE double column_factor(local const double* gaussians, int x, int z) {
  return gaussians[AT_X + x] * gaussians[AT_Z + z];
}

// Adds the polynomial's values times the rest of the Gaussian.
INLINE void add_column(double* sums, const double* values, Column column, local const double* gaussians) {
  UNROLLED for (int y = 0; y < TILE_Y; ++y) {
#if USES_PTX
    // Only a branch in PTX becomes a predicated instruction. Every other form costs two selections.
    __asm__("{.reg .pred p; setp.eq.u32 p,%3,0; @p bra DONE; fma.rn.f64 %0,%1,%2,%0; DONE:}"
            : "+d"(sums[y])
            : "d"(values[y]), "d"(gaussians[AT_Y + y]), "r"(column.points & 1 << y));
#else
    if (column.points >> y & 1) sums[y] += values[y] * gaussians[AT_Y + y];
#endif
  }
}

// From one point to the next, a Gaussian changes by a ratio, and that by a constant factor. Outwards from the centre,
// neither exceeds 1. The seeds for y, then z, are: the value and the ratio downwards, both upwards, and the factor.
#define SEEDS 10

INLINE double seed_of(global const Level* level, global const Sphere* sphere, int index) {
  const int axis = index < 5 ? 1 : 2, kind = index % 5;
  const double h = level->spacing[axis], distance = kind < 2 ? sphere->shift[axis] : h - sphere->shift[axis];
  return exp(-sphere->exponent * (kind == 4 ? 2 * h * h : kind & 1 ? h * (2 * distance + h) : distance * distance));
}

// Two walks outwards along an axis, down from point 0 and up from point 1. `at` is the stored index times a stride.
typedef struct {
  double distance[2], value[2], ratio[2];
  uint at[2];
} Walks;

INLINE void start_walks(Walks* walks, global const Level* level, global const Sphere* sphere, local const double* seeds,
                        int axis, uint stride) {
  const int centre = sphere->centre[axis];
  seeds += 5 * (axis - 1);
  walks->distance[0] = -sphere->shift[axis], walks->distance[1] = level->spacing[axis] - sphere->shift[axis];
  walks->value[0] = seeds[0], walks->ratio[0] = seeds[1], walks->value[1] = seeds[2], walks->ratio[1] = seeds[3];
  walks->at[0] = centre * stride, walks->at[1] = centre + 1 == level->period[axis] ? 0 : (centre + 1) * stride;
}

INLINE void step_values(Walks* walks, double spacing, double factor) {
  UNROLLED for (int side = 0; side < 2; ++side) {
    walks->distance[side] += side == 0 ? -spacing : spacing;
    walks->value[side] *= walks->ratio[side];
    walks->ratio[side] *= factor;
  }
}

INLINE void step_indices(Walks* walks, uint stride, uint period) {
  walks->at[0] = (walks->at[0] == 0 ? period : walks->at[0]) - stride;
  walks->at[1] = walks->at[1] + stride == period ? 0 : walks->at[1] + stride;
}

// The part of the Gaussian that sum_plane() leaves out.
INLINE double plane_factor(global const Sphere* sphere, double distance) {
  return exp(-sphere->exponent * distance * distance);
}

// The moments in y and z of the plane at the sphere's point x. integrate.cl describes the arguments.
INLINE void sum_plane(double sums[POWERS][POWERS], int powers, bool is_block, int power_y, int power_z,
                      global const Level* level, global const short* bounds, global const Sphere* sphere,
                      local const double* seeds, global const double* grid, int x) {
  const uint row = level->size[0], plane = row * level->size[1], period_y = row * level->period[1];
  const int width = sphere->reach[0] + 1;
  const double spacing_y = level->spacing[1], factor_y = seeds[4];
  grid += wrapped(sphere->centre[0] + x, level->period[0]);
  bounds += sphere->bounds + layer_of(x);
  Walks y, z;
  start_walks(&z, level, sphere, seeds, 2, 1);
  ROLLED for (int last = *bounds; last >= 0;) {
    bounds += width;
    const int next = *bounds;
    global const double* lines[2] = {computed_once(grid + z.at[0] * plane), computed_once(grid + z.at[1] * plane)};
    double moments[2][POWERS] = {{0}};
    start_walks(&y, level, sphere, seeds, 1, row);
    // DEPTH layers at a time, so that their loads overlap.
    ROLLED for (int layer = 0; layer <= last; layer += DEPTH) {
      double values[DEPTH][2][2];
      UNROLLED for (int step = 0; step < DEPTH; ++step) {
        UNROLLED for (int k = 0; k < 4; ++k) {
          values[step][k / 2][k % 2] = layer + step <= last ? lines[k % 2][y.at[k / 2]] : 0;
        }
        step_indices(&y, row, period_y);
      }
      UNROLLED for (int step = 0; step < DEPTH; ++step) {
        UNROLLED for (int side = 0; side < 2; ++side) {
          const double* pair = values[step][side];
          double weight = is_block ? times_power(y.value[side], y.distance[side], power_y) : y.value[side];
          UNROLLED for (int k = 0; k < POWERS; ++k) {
            if (k < powers) moments[0][k] += pair[0] * weight, moments[1][k] += pair[1] * weight;
            weight *= y.distance[side];
          }
        }
        step_values(&y, spacing_y, factor_y);
      }
    }
    UNROLLED for (int side = 0; side < 2; ++side) {
      add_line(sums, powers, is_block, power_z, moments[side], z.value[side], z.distance[side]);
    }
    step_values(&z, level->spacing[2], seeds[9]);
    step_indices(&z, 1, level->period[2]);
    last = next;
  }
}

// The general rule: a true sphere, in the grid's own coordinates. Along a line in y, the Gaussian changes from point to
// point by a ratio, and that by a constant factor.

INLINE double spacing_of(global const Level* level, int axis) { return 1; }

INLINE bool touches(global const short* bounds, global const Sphere* sphere, const int* layers) { return true; }

// The points of a line that lie in the sphere, and the Gaussian and its ratio at the first of them.
typedef struct {
  int first, last;
  double value, ratio;
} Chord;

// (x, y, z) leads from the centre to the line's point 0. Points before `lowest` are left out.
INLINE void find_chord(Chord* chord, global const Level* level, double exponent, double radius, double x, double y,
                       double z, int lowest) {
  const double square = x * (level->xx * x + level->xz * z) + level->zz * z * z, room = radius * radius - square;
  chord->first = 0, chord->last = -1, chord->value = chord->ratio = 0;
  if (room < 0) return;
  const double middle = level->slope_x * x + level->slope_z * z - y, half_length = sqrt(room / level->yy);
  chord->first = max(lowest, (int)ceil(middle - half_length)), chord->last = (int)floor(middle + half_length);
  const double along = chord->first - middle;
  chord->value = exp(-exponent * (square + level->yy * along * along));
  chord->ratio = exp(-exponent * level->yy * (2 * along + 1));
}

typedef struct {
  uint points;
  double value, ratio;
} Column;

INLINE void find_column(Column* column, global const Level* level, global const short* bounds, local const Hit* hit,
                        int x, int z) {
  Chord chord;
  find_chord(&chord, level, hit->exponent, hit->radius, hit->offset[0] + x, hit->offset[1], hit->offset[2] + z, 0);
  column->points = column_bits(chord.first, chord.last), column->value = chord.value, column->ratio = chord.ratio;
}

// Every entry is the factor of the ratios.
INLINE double gaussian_entry(global const Level* level, local const Hit* hit, double distance) {
  return exp(-2 * hit->exponent * level->yy);
}

INLINE double column_factor(local const double* gaussians, int x, int z) { return 1; }

INLINE void add_column(double* sums, const double* values, Column column, local const double* gaussians) {
  const double factor = gaussians[0];
  UNROLLED for (int y = 0; y < TILE_Y; ++y) {
#if USES_PTX
    // Predicated, as in orthorhombic.cl.
    __asm__(
        "{.reg .pred p; setp.eq.u32 p,%5,0; @p bra DONE; fma.rn.f64 %0,%3,%1,%0; mul.f64 %1,%1,%2; "
        "mul.f64 %2,%2,%4; DONE:}"
        : "+d"(sums[y]), "+d"(column.value), "+d"(column.ratio)
        : "d"(values[y]), "d"(factor), "r"(column.points & 1 << y));
#else
    if (column.points >> y & 1) {
      sums[y] += values[y] * column.value;
      column.value *= column.ratio;
      column.ratio *= factor;
    }
#endif
  }
}

#define SEEDS 1

INLINE double seed_of(global const Level* level, global const Sphere* sphere, int index) {
  return exp(-2 * sphere->exponent * level->yy);
}

INLINE double plane_factor(global const Sphere* sphere, double distance) { return 1; }

// The moments in y and z of the plane at the sphere's point x. All lanes go through the same y, although their chords
// differ, so that they read adjacent points.
INLINE void sum_plane(double sums[POWERS][POWERS], int powers, bool is_block, int power_y, int power_z,
                      global const Level* level, global const short* bounds, global const Sphere* sphere,
                      local const double* seeds, global const double* grid, int x) {
  const int stored_x = wrapped(sphere->centre[0] + x, level->period[0]);
  if (!is_within(stored_x, open_range(level, sphere->mask, 0))) return;
  const int2 open_y = open_range(level, sphere->mask, 1), open_z = open_range(level, sphere->mask, 2);
  const int row = level->size[0], period_y = level->period[1], lowest = -sphere->reach[1];
  const int lowest_stored = wrapped(sphere->centre[1] + lowest, period_y);
  const double factor = seeds[0], shift_y = sphere->shift[1];
  ROLLED for (int z = -sphere->reach[2]; z <= sphere->reach[2] + 1; ++z) {
    const int stored_z = wrapped(sphere->centre[2] + z, level->period[2]);
    if (!is_within(stored_z, open_z)) continue;
    const double distance_z = z - sphere->shift[2];
    Chord chord;
    find_chord(&chord, level, sphere->exponent, sphere->radius, x - sphere->shift[0], -shift_y, distance_z, lowest);
    if (chord.first > chord.last) continue;
    global const double* line = computed_once(grid + (stored_z * level->size[1] * row + stored_x));
    double moments[POWERS] = {0};
    // Several points at a time, so that their loads overlap.
    ROLLED for (int y = lowest, stored_y = lowest_stored; y <= chord.last; y += 2 * DEPTH) {
      double values[2 * DEPTH];
      UNROLLED for (int k = 0; k < 2 * DEPTH; ++k) {
        const bool is_used = y + k >= chord.first && y + k <= chord.last && is_within(stored_y, open_y);
        values[k] = is_used ? line[stored_y * row] : 0;
        stored_y = stored_y + 1 == period_y ? 0 : stored_y + 1;
      }
      UNROLLED for (int k = 0; k < 2 * DEPTH; ++k) {
        if (y + k < chord.first) continue;
        const double distance = y + k - shift_y;
        double weight = values[k] * chord.value;
        if (is_block) weight = times_power(weight, distance, power_y);
        UNROLLED for (int power = 0; power < POWERS; ++power) {
          if (power < powers) moments[power] += weight;
          weight *= distance;
        }
        chord.value *= chord.ratio;
        chord.ratio *= factor;
      }
    }
    add_line(sums, powers, is_block, power_z, moments, 1, distance_z);
  }
}

// A task list on the device. lib/grid/records.hpp has the same records, and describes their fields.
// No function of this family returns a struct, since Oclgrind cannot run one that does.

typedef struct {
  double spacing[3];
  double yy, slope_x, slope_z, xx, xz, zz;
  int period[3], size[3], border[3];
  int transform;
} Level;

typedef struct {
  double shift[3], exponent, radius;
  int centre[3];
  uint sums[3];
  int bounds;
  short reach[3], degree, mask, unused;
} Sphere;

typedef struct {
  double rab[3];
  int primitive[2], atom[2], block, unused;
} Pair;

typedef struct {
  double exponent;
  int first_monomial, monomials, functions, lmax;
} Primitive;

typedef struct {
  int powers[3], first_weight, weights;
} Monomial;

typedef struct {
  double value;
  int function, unused;
} Weight;

typedef struct {
  int first, count;
  uint first_tile;
  int corner[3], tiles[3], mask;
} Chunk;

// The list begins with the byte offsets of its tables.
enum { LEVELS, SPHERES, PAIRS, PRIMITIVES, MONOMIALS, WEIGHTS, CHUNKS, BOUNDS, TRANSFORMS };
#define TABLE(Record, list, table) ((global const Record*)((list) + ((global const long*)(list))[table]))

// Of a polynomial in three variables.
INLINE int coefficient_count(int degree) { return (degree + 1) * (degree + 2) * (degree + 3) / 6; }

// Coefficients lie in the order in which Horner's rule needs them: x innermost, y outermost, high powers first.
INLINE int coefficient_index(int degree, int x, int y, int z) {
  const int a = degree - y, b = a - z;
  return a * (a + 1) * (a + 2) / 6 + b * (b + 1) / 2 + b - x;
}

// The number of coefficients of all earlier tasks, modulo 2^32, if every degree is raised by `raise`.
INLINE uint first_coefficient(global const Sphere* sphere, int task, int raise) {
  return sphere->sums[2] + raise * sphere->sums[1] + raise * (raise + 1) / 2 * sphere->sums[0] +
         (uint)coefficient_count(raise - 1) * task;
}

INLINE int wrapped(int index, int period) {
  const int rest = index % period;
  return rest < 0 ? rest + period : rest;
}

// The stored indices along an axis that a task with this mask may touch: from .x up to, but without, .y.
INLINE int2 open_range(global const Level* level, int mask, int axis) {
  const int border = level->border[axis];
  return (int2)(mask >> 2 * axis & 1 ? border : 0, level->size[axis] - (mask >> 2 * axis & 2 ? border : 0));
}

INLINE bool is_within(int index, int2 range) { return index >= range.x && index < range.y; }

// A sphere is centred between the points 0 and 1 of each axis. Both are in layer 0; -1 and 2 are in layer 1.
INLINE int layer_of(int point) { return point > 0 ? point - 1 : -point; }

// The innermost layer among `count` points from `first` on.
INLINE int nearest_layer(int first, int count) { return max(0, max(first - 1, 1 - first - count)); }

INLINE double times_power(double value, double base, int power) {
  ROLLED for (int done = 0; done < power; ++done) value *= base;
  return value;
}

// A task that touches a tile, as gather.cl keeps it.
typedef struct {
  double offset[3];  // from the centre of the Gaussian to the tile's corner
  double exponent, radius;
  int corner[3];  // counted from the sphere's point 0
  int bounds, reach_x, reach_z, degree;
  uint coefficients;
} Hit;

// Where the entries for each axis begin in a tile's tables.
enum { AT_Y = 0, AT_X = TILE_Y, AT_Z = TILE_Y + TILE_X };

// A bit for each point of a tile's column, from `first` to `last`.
INLINE uint column_bits(int first, int last) {
  first = max(first, 0), last = min(last, TILE_Y - 1);
  return first <= last ? (2U << last) - (1U << first) : 0;
}

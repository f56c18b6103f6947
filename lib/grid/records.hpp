// A task list on the device. kernels/grid/records.cl has the same records.
#pragma once

#include <array>
#include <cstdint>

#include "libxstream_grid.h"

namespace xs::grid {

// Which points a task covers. Tasks with a border mask follow the general rule in any cell.
enum class Rule { orthorhombic, general };
inline constexpr std::array kRules = {Rule::orthorhombic, Rule::general};

constexpr int kLanes = 32;
inline constexpr std::array kTile = {8, 16, 4};  // a column along y for each lane
constexpr int kMaxRaise = 4;                     // of a polynomial's degree, by derivatives
constexpr int kMaxDegree = 2 * LIBXSTREAM_GRID_MAX_L;
constexpr int kPerAtom = 12;  // an atom's force, and its share of the virial

// Of a polynomial in three variables.
constexpr int coefficient_count(int degree) { return (degree + 1) * (degree + 2) * (degree + 3) / 6; }

struct Level {
  std::array<double, 3> spacing;
  // With coordinates in points, a squared distance is yy (y - slope_x x - slope_z z)^2 + xx x^2 + xz x z + zz z^2.
  double yy, slope_x, slope_z, xx, xz, zz;
  std::array<int, 3> period, size, border;
  int transform;  // where its matrices begin
};

// Where a task lies. Its point 0 is the last before the centre of its Gaussian, along each axis.
struct Sphere {
  std::array<double, 3> shift;  // from point 0 to the centre; in points under the general rule
  double exponent, radius;
  std::array<int, 3> centre;          // the stored index of point 0
  std::array<std::uint32_t, 3> sums;  // Totals::sums of the tasks before it
  int bounds;                         // where its table begins, under the orthorhombic rule
  std::array<std::int16_t, 3> reach;  // it lies within the points from -reach to reach + 1
  std::int16_t degree, mask, unused;
};

// What a task multiplies.
struct Pair {
  std::array<double, 3> rab;
  std::array<int, 2> primitive, atom;
  int block, unused;
};

// One exponent of a set.
struct Primitive {
  double exponent;
  int first_monomial, monomials;
  int functions;  // of the atom
  int lmax;
};

// One Cartesian function of a primitive.
struct Monomial {
  std::array<int, 3> powers;
  int first_weight, weights;
};

// Its weight in a basis function. Most are zero, and are left out.
struct Weight {
  double value;
  int function, unused;
};

// Nearby tasks with one mask, and the box of tiles around them.
struct Chunk {
  int first, count;
  std::uint32_t first_tile;
  std::array<int, 3> corner, tiles;
  int mask;
};

static_assert(sizeof(Level) == 112 && sizeof(Sphere) == 80 && sizeof(Pair) == 48 && sizeof(Primitive) == 24 &&
              sizeof(Monomial) == 20 && sizeof(Weight) == 16 && sizeof(Chunk) == 40);

}  // namespace xs::grid

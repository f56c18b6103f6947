#include "cases/water_box.hpp"

#include <cmath>

namespace xs::apps {
namespace {

using grid::System;
using grid::Vector;
using Sets = std::vector<System::Set>;

// In atomic units. The finest level is for a cutoff of 280 Ry, and each further one for a third of the last.
constexpr double kMoleculeEdge = 5.865, kBond = 1.81, kFinestSpacing = 0.1877, kSteepestOnSecondLevel = 3.11;
constexpr int kLevels = 4;

// Of oxygen, then hydrogen.
std::array<Sets, 2> basis_sets(bool is_diffuse) {
  if (is_diffuse) return {{{{0, 2, 13, {10.4, 3.85, 1.39, 0.5, 0.16}}}, {{0, 1, 5, {10.1, 2.68, 0.79, 0.24, 0.082}}}}};
  return {{{{0, 1, 12, {10.3, 3.75, 1.33, 0.46, 0.146}}, {2, 2, 10, {2.31, 0.65}}},
           {{0, 0, 3, {10.9, 3.1, 0.99, 0.35, 0.149}}, {1, 1, 6, {1.41, 0.39}}}}};
}

struct Shell {
  int set, pgf, l;
  double exponent, radius;
};

// Where r^l exp(-exponent r^2) falls to exp(-decay), or 0.
double radius_of(int l, double exponent, double decay) {
  double radius = 1;
  for (int step = 0; step < 4; ++step)
    radius = std::sqrt(std::max(0.0, decay + l * std::log(std::max(1.0, radius))) / exponent);
  return radius;
}

std::vector<Shell> shells_of(const Sets& sets, double decay) {
  std::vector<Shell> shells;
  for (int set = 1; const System::Set& one : sets) {
    for (int pgf = 1; const double exponent : one.exponents)
      shells.push_back({set, pgf++, one.lmax, exponent, radius_of(one.lmax, exponent, decay / 2 - 1)});
    ++set;
  }
  return shells;
}

Vector combination(const grid::Cell& cell, const Vector& weights, Vector sum = {}) {
  for (std::size_t i = 0; i < 9; ++i) sum[i % 3] += weights[i / 3] * cell[i / 3][i % 3];
  return sum;
}

// Each molecule lies near a point of a cubic lattice. An oxygen comes before its two hydrogens.
std::vector<Vector> positions_in(const grid::Cell& cell, int along_edge, std::mt19937& random) {
  std::vector<Vector> positions;
  for (int molecule = 0; molecule < along_edge * along_edge * along_edge; ++molecule) {
    const std::vector<double> noise = grid::random_reals(9, random);
    Vector place{};
    for (int rest = molecule, axis = 0; double& coordinate : place)
      coordinate = (rest % along_edge + 0.5 + 0.2 * noise[static_cast<std::size_t>(axis++)]) / along_edge,
      rest /= along_edge;
    const Vector oxygen = positions.emplace_back(combination(cell, place));
    for (const double* bond : {&noise[3], &noise[6]}) {
      const double scale = kBond / std::hypot(bond[0], bond[1], bond[2]);
      positions.push_back({oxygen[0] + scale * bond[0], oxygen[1] + scale * bond[1], oxygen[2] + scale * bond[2]});
    }
  }
  return positions;
}

void add_tasks(System& system, int iatom, int jatom, const std::vector<Shell>& on_a, const std::vector<Shell>& on_b,
               const Vector& rab, double decay) {
  const double distance = std::hypot(rab[0], rab[1], rab[2]);
  if (distance > 25) return;  // beyond any two shells
  for (const Shell& a : on_a) {
    for (const Shell& b : on_b) {
      if (a.radius + b.radius < distance) continue;
      const double exponent = a.exponent + b.exponent,
                   rest = decay - a.exponent * b.exponent / exponent * distance * distance;
      int level = 1;
      for (double steepest = kSteepestOnSecondLevel; level < kLevels && exponent <= steepest; steepest /= 3) ++level;
      system.add_task({level, iatom, jatom, a.set, b.set, a.pgf, b.pgf, 0, radius_of(a.l + b.l, exponent, rest), rab});
    }
  }
}

}  // namespace

System water_box(const WaterBox& box) {
  std::mt19937 random(1);
  const double edge = kMoleculeEdge * box.molecules_along_edge, skew = box.is_triclinic ? 0.2 * edge : 0;
  const double decay = -std::log(box.is_diffuse ? 1e-10 : 1e-12);
  const grid::Cell cell = {{{edge, 0, 0}, {skew, edge, 0}, {skew / 2, -skew, edge}}};
  System system(!box.is_triclinic);
  for (int level = 0; level < kLevels; ++level) {
    const int points = static_cast<int>(std::ceil(edge / kFinestSpacing / std::pow(3, level / 2.0)));
    system.add_level(cell, {{points, points, points}});
  }
  std::vector<std::vector<Shell>> shells;
  for (const Sets& sets : basis_sets(box.is_diffuse)) {
    system.add_kind(sets, 2, random);
    shells.push_back(shells_of(sets, decay));
  }
  const std::vector<Vector> positions = positions_in(cell, box.molecules_along_edge, random);
  const auto kind_of = [](std::size_t atom) { return atom % 3 == 0 ? 0U : 1U; };
  for (std::size_t atom = 0; atom < positions.size(); ++atom)
    system.add_atom(static_cast<int>(kind_of(atom)) + 1, positions[atom]);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    for (std::size_t j = i; j < positions.size(); ++j) {
      const Vector &a = positions[i], &b = positions[j];
      for (int image = 0; image < 27; ++image) {
        const std::array shift = {image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
        const Vector rab = combination(cell, {double(shift[0]), double(shift[1]), double(shift[2])},
                                       {b[0] - a[0], b[1] - a[1], b[2] - a[2]});
        add_tasks(system, static_cast<int>(i) + 1, static_cast<int>(j) + 1, shells[kind_of(i)], shells[kind_of(j)], rab,
                  decay);
      }
    }
  }
  return system;
}

}  // namespace xs::apps

#include <numeric>
#include <thread>

#include "cases/grid_case.hpp"
#include "grid/systems.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using grid::System;

constexpr std::array kCells = {CellKind::orthorhombic, CellKind::triclinic, CellKind::distributed};

// One atom at the origin, and one task on each level.
System one_atom(bool is_orthorhombic, const grid::Cell& cell, const std::vector<System::Patch>& levels, double exponent,
                double radius) {
  std::mt19937 random(1);
  System system(is_orthorhombic);
  system.add_kind({{0, 1, 4, {exponent}}}, 2, random);
  system.add_atom(1, {});
  for (int level = 1; const System::Patch& patch : levels) {
    system.add_level(cell, patch);
    system.add_task({level++, 1, 1, 1, 1, 1, 1, 0, radius, {}});
  }
  return system;
}

TEST(Grid, MatchesTheReference) {
  for (const CellKind cell : kCells) {
    SCOPED_TRACE(testing::Message() << "cell " << static_cast<int>(cell));
    for (const unsigned seed : {1U, 2U, 3U}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      CheckedList(random_system({.cell = cell, .seed = seed})).expect_density_and_tau();
    }
    CheckedList list(random_system({.cell = cell, .seed = 4, .tasks = 12, .largest_radius = 1.8}));
    for (const int func : every_func()) list.expect_collocation(func);
  }
}

TEST(Grid, TakesAngularMomentaUpToTheLimit) {
  for (const CellKind cell : {CellKind::orthorhombic, CellKind::triclinic}) {
    for (const auto& [lmin, lmax] :
         {std::pair{0, 5}, std::pair<int, int>{LIBXSTREAM_GRID_MAX_L, LIBXSTREAM_GRID_MAX_L}}) {
      SCOPED_TRACE(testing::Message() << "cell " << static_cast<int>(cell) << ", lmax " << lmax);
      CheckedList list(random_system({cell, 5, 2, 1.5, {{{lmin, lmax, 7, {1.3}}}}}));
      list.expect_collocation(100), list.expect_collocation(702), list.expect_collocation(803);
      list.expect_integrations(true);
    }
  }
}

TEST(Grid, TakesSpheresThatAreWiderThanTheCell) {
  for (const bool is_orthorhombic : {true, false}) {
    const double skew = is_orthorhombic ? 0 : 0.3;
    // The radius is 40 points along one axis after the other.
    CheckedList(one_atom(is_orthorhombic, {{{2, 0, skew}, {skew, 2, 0}, {0, 0, 2}}},
                         {{{25, 2, 3}}, {{3, 25, 1}}, {{1, 2, 25}}}, 0.1, 3.19))
        .expect_density_and_tau();
  }
}

// All but the nearest points underflow.
TEST(Grid, TakesGaussiansThatAreSteeperThanTheGrid) {
  for (const bool is_orthorhombic : {true, false}) {
    for (const double exponent : {40.0, 3e3, 1e7}) {
      CheckedList(one_atom(is_orthorhombic, {{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}}}, {{{12, 12, 12}}}, exponent, 2.2))
          .expect_density_and_tau();
    }
  }
}

// In a cubic cell, many points lie exactly on the rounded sphere.
TEST(Grid, KeepsThePointsOnTheRoundedSphere) {
  CheckedList(one_atom(true, {{{7, 0, 0}, {0, 7, 0}, {0, 0, 7}}}, {{{7, 7, 7}}, {{21, 21, 21}}}, 0.01, 2.9))
      .expect_density_and_tau();
}

// They make several chunks, and with derivatives several passes.
TEST(Grid, TakesManyTasksInOnePlace) {
  for (const CellKind cell : {CellKind::orthorhombic, CellKind::triclinic}) {
    CheckedList list(random_system({cell, 6, 2400, 1.1, {{{0, 0, 1, {0.9}}, {1, 1, 3, {0.7}}}}}));
    list.expect_collocation(100), list.expect_collocation(701);
    list.expect_integrations(true);
  }
}

TEST(Grid, ZeroesTheResultsOfAListWithoutWork) {
  CheckedList(random_system({.tasks = 0})).expect_density_and_tau();
  CheckedList negligible(random_system({.largest_radius = 0.05}));
  negligible.expect_density_and_tau();
  int count = -1;
  EXPECT_EQ(libxstream_grid_count(negligible.get(), 0, 2, &count), LIBXSTREAM_SUCCESS);
  EXPECT_EQ(count, 0);
}

TEST(Grid, ThreadsMayShareAList) {
  CheckedList list(random_system({.tasks = 12}));
  const std::jthread other([&] { list.expect_integrations(false); });
  for (const int func : {100, 200, 301}) list.expect_collocation(func);
}

TEST(Grid, OtherParametersGiveTheSameResults) {
  const ScopedStream stream(device(), "grid");
  apps::GridCase subject(*stream, random_system({.tasks = 21}), "random", 21);
  for (const int powers : is_full_run() ? std::vector{3, 4, 5} : std::vector{4}) {
    const Parameters parameters = {{"depth", powers == 4 ? 1 : (powers + 1) / 2}, {"powers", powers}, {"run", 4}};
    subject.prefer(Preference::only("portable", parameters));
    const apps::Check check = subject.check();
    EXPECT_TRUE(check.is_right) << check.error;
    EXPECT_EQ(check.choices.at(0).parameters, parameters);
  }
}

// Two s functions that lie well inside a fine grid of ones have the overlap (pi / p)^(3/2) exp(-za zb / p |rab|^2).
TEST(Grid, TheReferenceFindsAnOverlapAndItsDerivatives) {
  constexpr double kZa = 1.1, kZb = 0.7, kP = kZa + kZb, kReduced = kZa * kZb / kP, kPointVolume = 1.0 / 27;
  constexpr grid::Vector kRab = {0.3, -0.5, 0.4};
  for (const bool is_orthorhombic : {true, false}) {
    std::mt19937 random(1);
    System system(is_orthorhombic);
    system.add_level({{{5, 0, 0}, {is_orthorhombic ? 0.0 : 1.0, 5, 0}, {0, 0, 5}}}, {{15, 15, 15}});
    system.add_kind({{0, 0, 1, {kZa, kZb}}}, 1, random);
    system.add_atom(1, {0.2, 0.1, 4.7}), system.add_atom(1, {0.5, -0.4, 5.1});
    system.add_task({1, 1, 2, 1, 1, 1, 2, 0, 4.6, kRab});
    const grid::Tasks tasks = system.tasks();
    const double pab = 1, *sphi = tasks.bases->sphi;
    const double sum = sphi[0] * sphi[1] * std::pow(M_PI / kP, 1.5) * std::exp(-kReduced * 0.5) / kPointVolume;

    const grid::Grids density = grid::reference_collocate(tasks, 100, &pab);
    EXPECT_NEAR(std::accumulate(density[0].begin(), density[0].end(), 0.0) / sum, 2, 1e-12);
    const grid::Integrals found = grid::reference_integrate(tasks, false, &pab, {std::vector(density[0].size(), 1.0)});
    EXPECT_NEAR(found.hab[0] / sum, 1, 1e-12);
    for (std::size_t q = 0; q < 3; ++q) {
      EXPECT_NEAR(found.forces[q] / sum, 4 * kReduced * kRab[q], 1e-12);
      EXPECT_NEAR(found.forces[3 + q] / sum, -4 * kReduced * kRab[q], 1e-12);
      for (std::size_t p = 0; p < 3; ++p)
        EXPECT_NEAR(found.virial[3 * p + q] / sum, (p == q ? 2 : 0) + 4 * kReduced * kRab[p] * kRab[q], 1e-12);
    }
  }
}

}  // namespace
}  // namespace xs::test

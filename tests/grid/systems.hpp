// Random task lists, and their comparison with the reference through the C interface.
#pragma once

#include <gmock/gmock.h>

#include <cmath>

#include "grid/reference.hpp"
#include "grid/system.hpp"
#include "libxstream_grid.h"

namespace xs::test {

enum class CellKind { orthorhombic, triclinic, distributed };

struct SystemOptions {
  CellKind cell = CellKind::orthorhombic;
  unsigned seed = 1;
  int tasks = 40;
  double largest_radius = 2.6;  // the cell's edges are 4 to 6 long
  std::vector<std::vector<grid::System::Set>> kinds = {{{0, 1, 5, {2.3, 0.9, 0.3}}, {2, 2, 5, {1.1}}},
                                                       {{0, 0, 2, {1.7, 0.2}}, {1, 2, 3, {0.6, 1.4}}},
                                                       {{0, 0, 1, {0.5}}}};
};

// Five atoms, also outside the cell, and four levels, of which the third has no task. On distributed grids, the first
// level is a part of the whole, and tasks have masks.
inline grid::System random_system(const SystemOptions& options) {
  std::mt19937 random(options.seed);
  const auto real = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto integer = [&](int low, std::size_t high) {
    return std::uniform_int_distribution(low, static_cast<int>(high))(random);
  };
  const bool is_distributed = options.cell == CellKind::distributed;
  grid::Cell cell{};
  for (std::size_t i = 0; i < 9; ++i)
    cell[i / 3][i % 3] = i % 4 == 0 ? real(4, 6) : options.cell == CellKind::triclinic ? real(-1.5, 1.5) : 0;
  grid::System system(options.cell != CellKind::triclinic);
  for (const int points : {18, 9, 6, 3}) {
    grid::System::Patch patch{{points + integer(0, 3), points + integer(0, 3), points + integer(0, 3)}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      patch.shift[axis] = integer(-20, 20);
      patch.border[axis] = is_distributed ? integer(0, 2) : 0;
      if (is_distributed && points == 18) patch.local[axis] -= integer(0, 6);
    }
    system.add_level(cell, patch);
  }
  for (const auto& sets : options.kinds) system.add_kind(sets, 2, random);
  const auto kind_of = [&](int atom) { return static_cast<std::size_t>(atom) % options.kinds.size(); };
  for (int atom = 1; atom <= 5; ++atom)
    system.add_atom(static_cast<int>(kind_of(atom)) + 1, {real(-8, 8), real(-8, 8), real(-8, 8)});
  for (int index = 0; index < options.tasks; ++index) {
    grid::System::Task task{};
    task.level = std::array{1, 2, 4}[static_cast<std::size_t>(index % 3)];
    task.iatom = integer(1, 5), task.jatom = integer(1, 5);
    const auto &a = options.kinds[kind_of(task.iatom)], &b = options.kinds[kind_of(task.jatom)];
    task.iset = integer(1, a.size()), task.jset = integer(1, b.size());
    task.ipgf = integer(1, a[static_cast<std::size_t>(task.iset - 1)].exponents.size());
    task.jpgf = integer(1, b[static_cast<std::size_t>(task.jset - 1)].exponents.size());
    if (is_distributed && (task.level == 1 || index % 2 == 0)) task.mask = integer(1, 63);
    task.radius = real(0.25, 1) * options.largest_radius;
    task.rab = {real(-1, 1), real(-1, 1), real(-1, 1)};
    system.add_task(task);
  }
  return system;
}

// A list with random inputs. Every call starts from outputs of NaN.
class CheckedList {
 public:
  explicit CheckedList(grid::System system) : system_(std::move(system)), tasks_(system_.tasks()) {
    EXPECT_EQ(libxstream_grid_create(&list_, &tasks_), LIBXSTREAM_SUCCESS) << libxstream_last_error();
    std::mt19937 random(7);
    pab_ = grid::random_reals(grid::blocks_length(tasks_), random);
    while (std::ssize(potential_) < tasks_.nlevels)
      potential_.push_back(grid::random_reals(grid::point_count(tasks_, potential_.size()), random));
  }
  CheckedList(const CheckedList&) = delete;
  CheckedList& operator=(const CheckedList&) = delete;
  ~CheckedList() { EXPECT_EQ(libxstream_grid_destroy(list_), LIBXSTREAM_SUCCESS); }

  [[nodiscard]] libxstream_grid_list_t* get() const { return list_; }

  void expect_collocation(int func) {
    SCOPED_TRACE(testing::Message() << "func " << func);
    grid::Grids grids;
    for (const std::vector<double>& level : potential_) grids.emplace_back(level.size(), NAN);
    ASSERT_EQ(libxstream_grid_collocate(list_, func, pab_.data(), pab_.size(), pointers_to(grids).data()),
              LIBXSTREAM_SUCCESS)
        << libxstream_last_error();
    const grid::Grids expected = grid::reference_collocate(tasks_, func, pab_.data());
    for (std::size_t level = 0; level < grids.size(); ++level)
      EXPECT_LE(grid::deviation(grids[level].data(), expected[level]), kTolerance) << "level " << level + 1;
  }

  // Without derivatives, with forces, with the virial, and with both. hab is longer than the blocks.
  void expect_integrations(bool tau) {
    grid::Integrals expected = grid::reference_integrate(tasks_, tau, pab_.data(), potential_);
    expected.hab.resize(pab_.size() + 3);
    for (const int wanted : {0, 1, 2, 3}) {
      SCOPED_TRACE(testing::Message() << "tau " << tau << ", derivatives " << wanted);
      std::vector<double> hab(expected.hab.size(), NAN), forces(expected.forces.size(), NAN), virial(9, NAN);
      const bool with_forces = wanted % 2 == 1, with_virial = wanted >= 2;
      ASSERT_EQ(libxstream_grid_integrate(list_, tau, wanted > 0 ? pab_.data() : nullptr, wanted > 0 ? pab_.size() : 0,
                                          pointers_to(potential_).data(), hab.data(), hab.size(),
                                          with_forces ? forces.data() : nullptr, with_virial ? virial.data() : nullptr),
                LIBXSTREAM_SUCCESS)
          << libxstream_last_error();
      EXPECT_LE(grid::deviation(hab.data(), expected.hab), kTolerance);
      EXPECT_LE(with_forces ? grid::deviation(forces.data(), expected.forces) : 0, kTolerance);
      EXPECT_LE(with_virial ? grid::deviation(virial.data(), expected.virial) : 0, kTolerance);
    }
  }

  void expect_density_and_tau() {
    for (const bool tau : {false, true}) expect_collocation(tau ? 200 : 100), expect_integrations(tau);
  }

 private:
  static constexpr double kTolerance = 1e-12;

  static std::vector<double*> pointers_to(grid::Grids& grids) {
    std::vector<double*> pointers;
    for (std::vector<double>& level : grids) pointers.push_back(level.data());
    return pointers;
  }

  grid::System system_;
  grid::Tasks tasks_;
  libxstream_grid_list_t* list_ = nullptr;
  std::vector<double> pab_;
  grid::Grids potential_;
};

inline std::vector<int> every_func() {
  std::vector<int> funcs = {100, 200};
  for (const int first : {301, 411, 421, 431, 501, 601, 701, 801, 901, 904, 1001})
    funcs.insert(funcs.end(), {first, first + 1, first + 2});
  return funcs;
}

}  // namespace xs::test

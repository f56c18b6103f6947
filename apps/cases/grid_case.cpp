#include "cases/grid_case.hpp"

#include <chrono>
#include <cmath>
#include <numeric>

#include "cases/water_box.hpp"

namespace xs::apps {
namespace {

using grid::deviation;

// Two atoms with a few shells, in a cell that the larger spheres wrap around.
grid::System small_system(bool is_orthorhombic) {
  std::mt19937 random(2);
  const double skew = is_orthorhombic ? 0 : 0.9;
  const grid::Cell cell = {{{5, 0, skew}, {skew, 6, 0}, {0, -skew, 4}}};
  grid::System system(is_orthorhombic);
  system.add_level(cell, {{18, 20, 15}});
  system.add_level(cell, {{9, 10, 8}});
  system.add_kind({{0, 1, 4, {2.1, 0.6}}, {2, 2, 5, {1.2}}}, 2, random);
  system.add_atom(1, {0.4, 5.1, 1.3});
  system.add_atom(1, {1.5, 4.2, 2.1});
  for (int task = 0; task < 12; ++task) {
    const int iset = 1 + task % 2, jset = 1 + task / 2 % 2, jatom = task % 3 == 0 ? 1 : 2;
    const grid::Vector rab = jatom == 1 ? grid::Vector{} : grid::Vector{1.1, -0.9, 0.8};
    system.add_task({1 + task / 6, 1, jatom, iset, jset, iset == 1 ? 1 + task / 6 : 1, 1, 0, 0.8 + 0.16 * task, rab});
  }
  return system;
}

// At least one multiply-add for each power along a line, at each point of a sphere, in each of the two calls.
double least_flops(const grid::Tasks& tasks) {
  double flops = 0;
  for (long task = 0; task < tasks.ntasks; ++task) {
    const double* h = tasks.dh + 9L * (tasks.level[task] - 1);
    const double volume =
        h[0] * (h[4] * h[8] - h[5] * h[7]) + h[1] * (h[5] * h[6] - h[3] * h[8]) + h[2] * (h[3] * h[7] - h[4] * h[6]);
    const int degree = grid::basis_of(tasks, tasks.iatom[task]).lmax[tasks.iset[task] - 1] +
                       grid::basis_of(tasks, tasks.jatom[task]).lmax[tasks.jset[task] - 1];
    flops += 4 * (degree + 1) * (4 * M_PI / 3) * std::pow(tasks.radius[task], 3) / std::abs(volume);
  }
  return flops;
}

}  // namespace

GridCase::GridCase(Stream& stream, grid::System system, const std::string& name, int sampled_tasks)
    : CaseOn(stream, {"grid", "d", name}),
      system_(std::move(system)),
      tasks_(system_.tasks()),
      list_(stream.device(), tasks_),
      stride_(std::clamp(tasks_.ntasks / sampled_tasks, 1, tasks_.nblocks)),
      forces_(3 * static_cast<std::size_t>(tasks_.natoms)),
      virial_(9) {
  std::mt19937 random(3);
  all_pab_ = grid::random_reals(grid::blocks_length(tasks_), random);
  sampled_pab_.resize(all_pab_.size()), weights_.resize(all_pab_.size()), is_sampled_.resize(all_pab_.size());
  for (int task = 0; task < tasks_.ntasks; ++task) {
    const int i = tasks_.iatom[task], j = tasks_.jatom[task], block = tasks_.block[task] - 1;
    const auto first = static_cast<std::size_t>(tasks_.block_offsets[block]);
    if (weights_[first] != 0) continue;
    const auto size = static_cast<std::size_t>(long{grid::basis_of(tasks_, i).nsgf} * grid::basis_of(tasks_, j).nsgf);
    for (std::size_t at = first; at < first + size; ++at) {
      weights_[at] = i == j ? 1 : 2;
      is_sampled_[at] = (block + 1) % stride_ == 0;
      sampled_pab_[at] = is_sampled_[at] ? all_pab_[at] : 0;
    }
  }
  pab_ = pinned(all_pab_), hab_ = pinned(all_pab_);
  std::size_t elements = all_pab_.size();
  for (std::size_t level = 0; level < static_cast<std::size_t>(tasks_.nlevels); ++level) {
    const auto& values = potential_.emplace_back(grid::random_reals(grid::point_count(tasks_, level), random));
    inputs_.push_back(pinned(values)), outputs_.push_back(pinned(values));
    elements += values.size();
  }
  work_.size = tasks_.ntasks;
  work_.flops = least_flops(tasks_);
  work_.bytes = static_cast<double>(2 * elements * sizeof(double));
}

double* GridCase::pinned(const std::vector<double>& values) {
  const std::size_t bytes = values.size() * sizeof(double);
  auto* memory = static_cast<double*>(pinned_.emplace_back(stream_.device(), bytes, Placement::pinned_host).get());
  std::ranges::copy(values, memory);
  return memory;
}

void GridCase::collocate(int func) {
  list_.collocate(list_.plans(kernels()), func, {pab_, all_pab_.size()}, outputs_.data());
}

void GridCase::integrate(bool tau, bool with_forces, bool with_virial) {
  list_.integrate(list_.plans(kernels()), {tau,
                                           {pab_, all_pab_.size()},
                                           inputs_.data(),
                                           {hab_, all_pab_.size()},
                                           with_forces ? forces_.data() : nullptr,
                                           with_virial ? virial_.data() : nullptr});
}

void GridCase::run() {
  collocate();
  integrate();
}

// The calls block, and use streams of their own.
double GridCase::time(int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

void GridCase::poison_outputs() {
  std::fill_n(hab_, all_pab_.size(), NAN);
  std::ranges::fill(forces_, NAN), std::ranges::fill(virial_, NAN);
  for (std::size_t level = 0; level < outputs_.size(); ++level)
    std::fill_n(outputs_[level], potential_[level].size(), NAN);
}

double GridCase::sampled_error() {
  if (expected_grids_.empty()) {
    expected_grids_ = grid::reference_collocate(tasks_, grid::kDensity, sampled_pab_.data(), stride_);
    expected_ = grid::reference_integrate(tasks_, false, sampled_pab_.data(), potential_, stride_);
  }
  std::ranges::copy(sampled_pab_, pab_);
  poison_outputs();
  collocate();
  integrate(false, true, true);
  for (std::size_t at = 0; at < is_sampled_.size(); ++at) hab_[at] *= is_sampled_[at] ? 1 : 0;
  double error = std::max({deviation(hab_, expected_.hab), deviation(forces_.data(), expected_.forces),
                           deviation(virial_.data(), expected_.virial)});
  for (std::size_t level = 0; level < outputs_.size(); ++level)
    error = std::max(error, deviation(outputs_[level], expected_grids_[level]));
  return error;
}

// The potential times the density, summed over the grids, equals hab times pab, summed over the blocks. That covers
// every task, with kernels that have little in common.
double GridCase::adjoint_error() {
  std::ranges::copy(all_pab_, pab_);
  poison_outputs();
  run();
  long double difference = 0, square = 0;
  const auto add = [&](double term) { difference += term, square += term * term; };
  for (std::size_t at = 0; at < all_pab_.size(); ++at) add(-weights_[at] * pab_[at] * hab_[at]);
  for (std::size_t level = 0; level < outputs_.size(); ++level) {
    for (std::size_t at = 0; at < potential_[level].size(); ++at) add(potential_[level][at] * outputs_[level][at]);
  }
  return std::isnan(difference) ? INFINITY : static_cast<double>(std::abs(difference) / std::sqrt(square));
}

Check GridCase::check() {
  Check result{sampled_error()};
  result.error = std::max(result.error, adjoint_error());
  result.is_right = result.error <= 1e-12;  // as CP2K asks of a backend
  for (const auto& plan : list_.plans(kernels())) {
    if (plan) result.choices.push_back(plan->choice);
  }
  return result;
}

Cases GridCase::self_tests(Stream& stream, ElementType /*type*/) {
  return cases_of(std::make_unique<GridCase>(stream, small_system(true), "orthorhombic", 12),
                  std::make_unique<GridCase>(stream, small_system(false), "general", 12));
}

std::unique_ptr<GridCase> GridCase::for_tuning(Stream& stream, const grid::Gaussians::Problem& problem,
                                               const Target& /*target*/) {
  const WaterBox box{stream.device().info().kind == DeviceKind::cpu ? 1 : 4, problem.rule == grid::Rule::general};
  return std::make_unique<GridCase>(stream, water_box(box), grid::Gaussians::describe(problem), 100);
}

}  // namespace xs::apps

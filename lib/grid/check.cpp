// The first-use check: a few small tasks of the degrees from 0 to 5, against the reference.
#include <cmath>

#include "grid/reference.hpp"
#include "grid/system.hpp"
#include "grid/task_list.hpp"

namespace xs::grid {
namespace {

// The first level is so fine along x that a task is wider than a team, and so short that it wraps onto itself.
System known_system(Rule rule, std::mt19937& random) {
  const bool is_general = rule == Rule::general;
  const double skew = is_general ? 0.4 : 0;
  System system(!is_general);
  system.add_level({{{2, skew / 8, 0}, {skew, 6, skew}, {0, -skew, 5}}}, {{23, 7, 6}});
  system.add_level({{{5, skew, 0}, {0, 2, skew}, {skew, 0, 6}}}, {{6, 19, 7}, {6, 19, 7}, {-2, 3, 1}, {1, 2, 1}});
  system.add_kind({{0, 0, 2, {0.9, 0.5}}, {0, 1, 3, {0.7}}, {2, 2, 3, {0.8}}, {3, 3, 2, {0.6}}}, 2, random);
  system.add_atom(1, {0.3, 1.1, -0.7});
  system.add_atom(1, {1.2, 0.4, 0.1});
  for (int degree = 0; degree <= 5; ++degree) {
    const int iatom = 1 + degree % 2, jatom = degree == 2 ? iatom : 3 - iatom, level = degree < 2 ? 1 + degree : 2;
    system.add_task({level,
                     iatom,
                     jatom,
                     1 + (degree + 1) / 2,
                     1 + degree / 2,
                     degree == 0 ? 2 : 1,
                     1,
                     is_general && degree == 1 ? 0b100110 : 0,
                     degree < 2 ? 1.55 : 0.75,
                     {0.9, -0.7, 0.8}});
  }
  return system;
}

}  // namespace

std::string Gaussians::check(Stream& stream, Plan& plan) {
  std::mt19937 random(1);
  const System system = known_system(plan.problem.rule, random);
  const Tasks tasks = system.tasks();
  TaskList list(stream.device(), tasks);
  Plans plans;
  plans[static_cast<std::size_t>(plan.problem.rule)] = {std::shared_ptr<Plan>(), &plan};  // not owned

  std::string fault;
  const auto compare = [&](const char* name, const std::vector<double>& actual, const std::vector<double>& expected) {
    const double error = deviation(actual.data(), expected);
    if (fault.empty() && !(error <= 1e-12)) fault = formatted("{} is off by {:.1e} of its size", name, error);
  };
  const std::vector<double> pab = random_reals(blocks_length(tasks), random);
  const Grids given = {random_reals(point_count(tasks, 0), random), random_reals(point_count(tasks, 1), random)};
  const std::array inputs = {given[0].data(), given[1].data()};
  for (const bool tau : {false, true}) {
    Grids grids = given;
    list.collocate(plans, tau ? kTau : kDensity, pab, std::array{grids[0].data(), grids[1].data()}.data());
    const Grids expected_grids = reference_collocate(tasks, tau ? kTau : kDensity, pab.data());
    for (std::size_t level = 0; level < grids.size(); ++level) compare("a grid", grids[level], expected_grids[level]);

    // Derivatives raise the degrees, so they go with tau, and the lowest degrees are checked without them.
    const Integrals expected = reference_integrate(tasks, tau, pab.data(), given);
    Integrals found{std::vector<double>(pab.size(), NAN), std::vector<double>(6, NAN), std::vector<double>(9, NAN)};
    list.integrate(plans, {tau, pab, inputs.data(), found.hab, tau ? found.forces.data() : nullptr,
                           tau ? found.virial.data() : nullptr});
    compare("hab", found.hab, expected.hab);
    if (tau) compare("a force", found.forces, expected.forces), compare("the virial", found.virial, expected.virial);
  }
  return fault;
}

}  // namespace xs::grid

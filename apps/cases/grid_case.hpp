#pragma once

#include <deque>

#include "cases/case.hpp"
#include "grid/reference.hpp"
#include "grid/system.hpp"
#include "grid/task_list.hpp"

namespace xs::apps {

// One collocation of the density and one integration, from and to pinned memory.
class GridCase : public CaseOn<Selector<grid::Gaussians>> {
 public:
  // The reference is slow, so check() compares the blocks of about `sampled_tasks` tasks with it.
  GridCase(Stream& stream, grid::System system, const std::string& name, int sampled_tasks);

  void collocate(int func = grid::kDensity);
  void integrate(bool tau = false, bool with_forces = false, bool with_virial = false);
  void run() override;
  Check check() override;
  double time(int calls) override;

  grid::TaskList& list() { return list_; }
  [[nodiscard]] const grid::Tasks& tasks() const { return tasks_; }

  static constexpr std::array kTypes = {ElementType::real8};
  static constexpr std::string_view kSubject = "collocation and integration on grids";
  static constexpr std::array kUsualProblems = {"orthorhombic", "general"};
  static Cases self_tests(Stream& stream, ElementType type);
  static std::unique_ptr<GridCase> for_tuning(Stream& stream, const grid::Gaussians::Problem& problem,
                                              const Target& target);

 private:
  double* pinned(const std::vector<double>& values);
  void poison_outputs();
  double sampled_error();
  double adjoint_error();

  grid::System system_;
  grid::Tasks tasks_;
  grid::TaskList list_;
  int stride_;
  std::deque<OwnedMemory> pinned_;
  std::vector<double> all_pab_, sampled_pab_;  // the second is zero outside the sampled blocks
  std::vector<double> weights_;                // of each element: 1 within an atom, 2 between atoms
  std::vector<bool> is_sampled_;
  grid::Grids potential_, expected_grids_;
  grid::Integrals expected_;
  std::vector<double> forces_, virial_;
  double *pab_, *hab_;
  std::vector<double*> inputs_, outputs_;
};

}  // namespace xs::apps

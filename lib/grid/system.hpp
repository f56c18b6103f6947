// Made-up task lists, for checks, tests and benchmarks.
#pragma once

#include <map>
#include <memory>
#include <random>
#include <vector>

#include "grid/tasks.hpp"

namespace xs::grid {

using Vector = std::array<double, 3>;
using Cell = std::array<Vector, 3>;  // its edges

// Owns the arrays of a description. As there, numbers count from 1.
class System {
 public:
  struct Set {
    int lmin, lmax, functions;
    std::vector<double> exponents;
  };
  struct Task {
    int level, iatom, jatom, iset, jset, ipgf, jpgf, mask;
    double radius;
    Vector rab;
  };
  struct Patch {
    std::array<int, 3> global, local = global, shift{}, border{};
  };

  explicit System(bool is_orthorhombic) : is_orthorhombic_(is_orthorhombic) {}

  void add_level(const Cell& cell, const Patch& patch);
  // Each Cartesian primitive gets random weights in `spread` of its set's functions.
  void add_kind(const std::vector<Set>& sets, int spread, std::mt19937& random);
  void add_atom(int kind, const Vector& position);
  // A pair of atoms gets its block with its first task.
  void add_task(const Task& task);

  // Valid until the system changes.
  [[nodiscard]] Tasks tasks() const;

 private:
  struct Kind {
    std::vector<int> lmin, lmax, npgf, nsgf_set, first_sgf;
    std::vector<double> sphi, zet;
  };

  bool is_orthorhombic_;
  std::vector<int> global_, local_, shift_, border_;
  std::vector<double> dh_, dh_inv_;
  std::vector<std::unique_ptr<Kind>> kinds_;
  std::vector<Basis> bases_;
  std::vector<int> kind_of_atom_;
  std::vector<double> positions_;
  std::map<std::pair<int, int>, int> block_of_atoms_;
  std::vector<int> block_offsets_;
  int blocks_end_ = 0;
  std::vector<int> level_, iatom_, jatom_, iset_, jset_, ipgf_, jpgf_, mask_, block_;
  std::vector<double> radius_, rab_;
};

// Between -1 and 1, with full mantissas.
std::vector<double> random_reals(std::size_t count, std::mt19937& random);

}  // namespace xs::grid

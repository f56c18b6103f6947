#pragma once

#include <vector>

#include "grid/tasks.hpp"

namespace xs::grid {

// The basis sets of all kinds, as the kernels read them.
class BasisTables {
 public:
  explicit BasisTables(const Tasks& tasks);

  // The arguments count from 1, and the result from 0.
  [[nodiscard]] int primitive(int kind, int set, int pgf) const {
    return of_set_[static_cast<std::size_t>(of_kind_[static_cast<std::size_t>(kind - 1)] + set - 1)] + pgf - 1;
  }

  std::vector<Primitive> primitives;
  std::vector<Monomial> monomials;
  std::vector<Weight> weights;

 private:
  void add_primitive(const Basis& basis, long set, long pgf);

  std::vector<int> of_kind_, of_set_;  // the first set, and the first primitive
};

}  // namespace xs::grid

#include "grid/basis_tables.hpp"

namespace xs::grid {

BasisTables::BasisTables(const Tasks& tasks) {
  for (int kind = 0; kind < tasks.nkinds; ++kind) {
    const Basis& basis = tasks.bases[kind];
    of_kind_.push_back(static_cast<int>(of_set_.size()));
    for (int set = 0; set < basis.nset; ++set) {
      of_set_.push_back(static_cast<int>(primitives.size()));
      for (int pgf = 0; pgf < basis.npgf[set]; ++pgf) add_primitive(basis, set, pgf);
    }
  }
}

void BasisTables::add_primitive(const Basis& basis, long set, long pgf) {
  const int first = static_cast<int>(monomials.size()), lmax = basis.lmax[set];
  const double* column = basis.sphi + pgf * coefficient_count(lmax) + coefficient_count(basis.lmin[set] - 1);
  for (int l = basis.lmin[set]; l <= lmax; ++l) {
    for (int x = l; x >= 0; --x) {
      for (int z = 0; x + z <= l; ++z, ++column) {
        Monomial monomial{{x, l - x - z, z}, static_cast<int>(weights.size()), 0};
        for (int index = 0; index < basis.nsgf_set[set]; ++index) {
          const int function = basis.first_sgf[set] - 1 + index;
          if (const double value = column[long{function} * basis.maxco]; value != 0) {
            weights.push_back({value, function, 0});
            ++monomial.weights;
          }
        }
        if (monomial.weights > 0) monomials.push_back(monomial);
      }
    }
  }
  primitives.push_back(
      {basis.zet[set * basis.maxpgf + pgf], first, static_cast<int>(monomials.size()) - first, basis.nsgf, lmax});
}

}  // namespace xs::grid

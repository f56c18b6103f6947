#include "grid/system.hpp"

#include <algorithm>

namespace xs::grid {
namespace {

template <class T>
int count_of(const std::vector<T>& values) {
  return static_cast<int>(values.size());
}

}  // namespace

std::vector<double> random_reals(std::size_t count, std::mt19937& random) {
  std::vector<double> values(count);
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return values;
}

void System::add_level(const Cell& cell, const Patch& patch) {
  Cell dh{}, cofactors{};
  for (std::size_t i = 0; i < 3; ++i) {
    global_.push_back(patch.global[i]), local_.push_back(patch.local[i]);
    shift_.push_back(patch.shift[i]), border_.push_back(patch.border[i]);
    for (std::size_t j = 0; j < 3; ++j) dh_.push_back(dh[i][j] = cell[i][j] / patch.global[i]);
  }
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector &u = dh[(i + 1) % 3], &v = dh[(i + 2) % 3];
    cofactors[i] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
  }
  const double volume = dh[0][0] * cofactors[0][0] + dh[0][1] * cofactors[0][1] + dh[0][2] * cofactors[0][2];
  for (std::size_t i = 0; i < 9; ++i) dh_inv_.push_back(cofactors[i % 3][i / 3] / volume);
}

void System::add_kind(const std::vector<Set>& sets, int spread, std::mt19937& random) {
  Kind& kind = *kinds_.emplace_back(std::make_unique<Kind>());
  int nsgf = 0, maxco = 0, maxpgf = 0;
  for (const Set& set : sets) {
    kind.lmin.push_back(set.lmin), kind.lmax.push_back(set.lmax), kind.npgf.push_back(count_of(set.exponents));
    kind.nsgf_set.push_back(set.functions), kind.first_sgf.push_back(nsgf + 1);
    nsgf += set.functions;
    maxco = std::max(maxco, kind.npgf.back() * coefficient_count(set.lmax));
    maxpgf = std::max(maxpgf, kind.npgf.back());
  }
  for (const Set& set : sets) {
    kind.zet.insert(kind.zet.end(), set.exponents.begin(), set.exponents.end());
    kind.zet.resize(kind.zet.size() + static_cast<std::size_t>(maxpgf) - set.exponents.size());
    for (int function = 0; function < set.functions; ++function) {
      for (int column = 0; const double weight : random_reals(static_cast<std::size_t>(maxco), random))
        kind.sphi.push_back((function + column++) % set.functions < spread ? weight : 0);
    }
  }
  bases_.push_back({count_of(sets), nsgf, maxco, maxpgf, kind.lmin.data(), kind.lmax.data(), kind.npgf.data(),
                    kind.nsgf_set.data(), kind.first_sgf.data(), kind.sphi.data(), kind.zet.data()});
}

void System::add_atom(int kind, const Vector& position) {
  kind_of_atom_.push_back(kind);
  positions_.insert(positions_.end(), position.begin(), position.end());
}

void System::add_task(const Task& task) {
  const auto [found, is_new] =
      block_of_atoms_.try_emplace(std::minmax(task.iatom, task.jatom), count_of(block_offsets_) + 1);
  if (is_new) {
    block_offsets_.push_back(blocks_end_);
    blocks_end_ += basis_of(tasks(), task.iatom).nsgf * basis_of(tasks(), task.jatom).nsgf;
  }
  level_.push_back(task.level), mask_.push_back(task.mask), block_.push_back(found->second);
  iatom_.push_back(task.iatom), iset_.push_back(task.iset), ipgf_.push_back(task.ipgf);
  jatom_.push_back(task.jatom), jset_.push_back(task.jset), jpgf_.push_back(task.jpgf);
  radius_.push_back(task.radius);
  rab_.insert(rab_.end(), task.rab.begin(), task.rab.end());
}

Tasks System::tasks() const {
  return {.orthorhombic = is_orthorhombic_ ? 1 : 0,
          .ntasks = count_of(level_),
          .nlevels = count_of(global_) / 3,
          .natoms = count_of(kind_of_atom_),
          .nkinds = count_of(bases_),
          .nblocks = count_of(block_offsets_),
          .block_offsets = block_offsets_.data(),
          .positions = positions_.data(),
          .kinds = kind_of_atom_.data(),
          .bases = bases_.data(),
          .level = level_.data(),
          .iatom = iatom_.data(),
          .jatom = jatom_.data(),
          .iset = iset_.data(),
          .jset = jset_.data(),
          .ipgf = ipgf_.data(),
          .jpgf = jpgf_.data(),
          .border_mask = mask_.data(),
          .block = block_.data(),
          .radius = radius_.data(),
          .rab = rab_.data(),
          .npts_global = global_.data(),
          .npts_local = local_.data(),
          .shift_local = shift_.data(),
          .border_width = border_.data(),
          .dh = dh_.data(),
          .dh_inv = dh_inv_.data(),
          .borrows_arrays = 0};
}

}  // namespace xs::grid

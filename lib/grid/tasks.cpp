#include "grid/tasks.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "runtime/error.hpp"

namespace xs::grid {
namespace {

constexpr int kMaxLevels = 32, kMaxPoints = 1 << 15;

void require_count(int count, const char* name) {
  if (count < 0) fail(Status::argument, "{} is negative: {}", name, count);
}

void require_arrays(int count, std::initializer_list<std::pair<const void*, const char*>> arrays) {
  for (const auto& [pointer, name] : arrays) {
    if (count > 0 && pointer == nullptr) fail(Status::argument, "{} is null", name);
  }
}

// `owner` and `index` name whose value it is, as in "task 7".
void require_range(int value, int least, int most, const char* name, const char* owner, long index) {
  if (value < least || value > most) [[unlikely]]
    fail(Status::argument, "{} of {} {} is {}, outside {} to {}", name, owner, index + 1, value, least, most);
}

void require_finite(const double* values, int count, const char* name, const char* owner, long index) {
  if (!std::all_of(values, values + count, [](double value) { return std::isfinite(value); })) [[unlikely]]
    fail(Status::argument, "{} of {} {} is not finite", name, owner, index + 1);
}

void validate_basis(const Basis& basis, int kind) {
  require_count(basis.nset, "nset");
  require_arrays(basis.nset, {{basis.lmin, "lmin"},
                              {basis.lmax, "lmax"},
                              {basis.npgf, "npgf"},
                              {basis.nsgf_set, "nsgf_set"},
                              {basis.first_sgf, "first_sgf"}});
  for (int set = 0; set < basis.nset; ++set) {
    const int lmax = basis.lmax[set], npgf = basis.npgf[set];
    require_range(npgf, 0, basis.maxpgf, "an npgf", "kind", kind);
    if (npgf == 0) continue;
    require_arrays(npgf, {{basis.sphi, "sphi"}, {basis.zet, "zet"}});
    if (lmax > LIBXSTREAM_GRID_MAX_L)
      fail(Status::unsupported, "kind {} has l = {}, above the limit of {}", kind + 1, lmax, +LIBXSTREAM_GRID_MAX_L);
    require_range(lmax, 0, LIBXSTREAM_GRID_MAX_L, "an lmax", "kind", kind);
    require_range(basis.lmin[set], 0, lmax, "an lmin", "kind", kind);
    require_range(basis.nsgf_set[set], 0, basis.nsgf, "an nsgf_set", "kind", kind);
    require_range(basis.first_sgf[set], 1, basis.nsgf - basis.nsgf_set[set] + 1, "a first_sgf", "kind", kind);
    if (long{npgf} * coefficient_count(lmax) > basis.maxco)
      fail(Status::argument, "maxco of kind {} is {}, too small for its set {}", kind + 1, basis.maxco, set + 1);
    const double* zet = basis.zet + long{set} * basis.maxpgf;
    require_finite(zet, npgf, "an exponent", "kind", kind);
    if (*std::min_element(zet, zet + npgf) < 0) fail(Status::argument, "an exponent of kind {} is negative", kind + 1);
  }
}

void validate_level(const Tasks& tasks, long level) {
  const double *dh = tasks.dh + 9 * level, *inverse = tasks.dh_inv + 9 * level;
  const int *global = tasks.npts_global + 3 * level, *local = tasks.npts_local + 3 * level;
  for (long i = 0; i < 3; ++i) {
    require_range(global[i], 1, kMaxPoints, "npts_global", "level", level);
    require_range(local[i], 0, kMaxPoints, "npts_local", "level", level);
    require_range(tasks.border_width[3 * level + i], 0, kMaxPoints, "border_width", "level", level);
    if (tasks.orthorhombic != 0 && !(dh[4 * i] > 0))
      fail(Status::argument, "the spacing of level {} is not positive", level + 1);
    for (long j = 0; j < 3; ++j) {
      const double product = dh[3 * i] * inverse[j] + dh[3 * i + 1] * inverse[3 + j] + dh[3 * i + 2] * inverse[6 + j];
      if (!(std::abs(product - (i == j ? 1 : 0)) < 1e-6))
        fail(Status::argument, "dh_inv of level {} is not the inverse of dh", level + 1);
    }
  }
  if (point_count(tasks, static_cast<std::size_t>(level)) > INT_MAX)
    fail(Status::unsupported, "level {} has more than {} points", level + 1, INT_MAX);
}

void validate_task(const Tasks& tasks, long task) {
  const auto require = [task](const int* values, int least, int most, const char* name) {
    require_range(values[task], least, most, name, "task", task);
    return values[task];
  };
  require(tasks.level, 1, tasks.nlevels, "the level");
  require(tasks.block, 1, tasks.nblocks, "the block");
  require(tasks.border_mask, 0, 63, "border_mask");
  const Basis& a = basis_of(tasks, require(tasks.iatom, 1, tasks.natoms, "iatom"));
  const Basis& b = basis_of(tasks, require(tasks.jatom, 1, tasks.natoms, "jatom"));
  const long iset = require(tasks.iset, 1, a.nset, "iset") - 1, jset = require(tasks.jset, 1, b.nset, "jset") - 1;
  const double za = a.zet[iset * a.maxpgf + require(tasks.ipgf, 1, a.npgf[iset], "ipgf") - 1];
  const double zb = b.zet[jset * b.maxpgf + require(tasks.jpgf, 1, b.npgf[jset], "jpgf") - 1];
  if (za + zb == 0) fail(Status::argument, "both exponents of task {} are zero", task + 1);
  require_finite(tasks.radius + task, 1, "the radius", "task", task);
  require_finite(tasks.rab + 3 * task, 3, "rab", "task", task);
}

}  // namespace

void validate(const Tasks& tasks) {
  require_count(tasks.ntasks, "ntasks");
  require_count(tasks.nlevels, "nlevels");
  require_count(tasks.natoms, "natoms");
  require_count(tasks.nkinds, "nkinds");
  require_count(tasks.nblocks, "nblocks");
  if (tasks.nlevels > kMaxLevels)
    fail(Status::unsupported, "{} levels are above the limit of {}", tasks.nlevels, kMaxLevels);
  require_arrays(tasks.nblocks, {{tasks.block_offsets, "block_offsets"}});
  require_arrays(tasks.natoms, {{tasks.positions, "positions"}, {tasks.kinds, "kinds"}});
  require_arrays(tasks.nkinds, {{tasks.bases, "bases"}});
  require_arrays(tasks.ntasks, {{tasks.level, "level"},
                                {tasks.iatom, "iatom"},
                                {tasks.jatom, "jatom"},
                                {tasks.iset, "iset"},
                                {tasks.jset, "jset"},
                                {tasks.ipgf, "ipgf"},
                                {tasks.jpgf, "jpgf"},
                                {tasks.border_mask, "border_mask"},
                                {tasks.block, "block"},
                                {tasks.radius, "radius"},
                                {tasks.rab, "rab"}});
  require_arrays(tasks.nlevels, {{tasks.npts_global, "npts_global"},
                                 {tasks.npts_local, "npts_local"},
                                 {tasks.shift_local, "shift_local"},
                                 {tasks.border_width, "border_width"},
                                 {tasks.dh, "dh"},
                                 {tasks.dh_inv, "dh_inv"}});
  for (int kind = 0; kind < tasks.nkinds; ++kind) validate_basis(tasks.bases[kind], kind);
  for (long level = 0; level < tasks.nlevels; ++level) validate_level(tasks, level);
  for (long atom = 0; atom < tasks.natoms; ++atom) {
    require_range(tasks.kinds[atom], 1, tasks.nkinds, "the kind", "atom", atom);
    require_finite(tasks.positions + 3 * atom, 3, "the position", "atom", atom);
  }
  for (long task = 0; task < tasks.ntasks; ++task) {
    validate_task(tasks, task);
    const int block = tasks.block[task] - 1;
    require_range(tasks.block_offsets[block], 0, INT_MAX, "the offset", "block", block);
  }
}

std::size_t blocks_length(const Tasks& tasks) {
  long end = 0;
  for (int task = 0; task < tasks.ntasks; ++task) {
    const long size = long{basis_of(tasks, tasks.iatom[task]).nsgf} * basis_of(tasks, tasks.jatom[task]).nsgf;
    end = std::max(end, tasks.block_offsets[tasks.block[task] - 1] + size);
  }
  return static_cast<std::size_t>(end);
}

}  // namespace xs::grid

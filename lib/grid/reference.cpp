#include "grid/reference.hpp"

#include <algorithm>
#include <cmath>

namespace xs::grid {
namespace {

using Vector = std::array<double, 3>;
using Orders = std::array<std::size_t, 3>;  // of a derivative, or of a monomial

Orders along(std::size_t axis, Orders orders = {}) { return ++orders[axis], orders; }

// One side of a task: the Cartesian functions of a primitive.
struct Side {
  Side(const Tasks& tasks, int atom_number, long set, long pgf, const Vector& where)
      : basis(basis_of(tasks, atom_number)),
        atom(static_cast<std::size_t>(atom_number - 1)),
        first(basis.first_sgf[set] - 1),
        end(first + basis.nsgf_set[set]),
        lmax(static_cast<std::size_t>(basis.lmax[set])),
        exponent(basis.zet[set * basis.maxpgf + pgf]),
        position(where) {
    for (int l = basis.lmin[set]; l <= basis.lmax[set]; ++l) {
      for (int x = 0; x <= l; ++x) {
        for (int z = 0; x + z <= l; ++z) {
          powers.push_back({std::size_t(x), std::size_t(l - x - z), std::size_t(z)});
          columns.push_back(pgf * coefficient_count(basis.lmax[set]) + coefficient_count(l - 1) +
                            (l - x) * (l - x + 1) / 2 + z);
        }
      }
    }
  }

  void move_to(const Vector& point) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double s = distance[axis] = point[axis] - position[axis];
      auto& f = factors[axis];
      f[0][0] = std::exp(-exponent * s * s);
      for (std::size_t l = 1; l <= lmax + 2; ++l) f[0][l] = f[0][l - 1] * s;
      for (std::size_t order = 1; order <= 2; ++order) {
        for (std::size_t l = 0; l + order <= lmax + 2; ++l)
          f[order][l] = (l > 0 ? double(l) * f[order - 1][l - 1] : 0) - 2 * exponent * f[order - 1][l + 1];
      }
    }
  }

  // A derivative of one function at the point.
  double operator()(std::size_t index, const Orders& orders = {}) const {
    const Orders& l = powers[index];
    return factors[0][orders[0]][l[0]] * factors[1][orders[1]][l[1]] * factors[2][orders[2]][l[2]];
  }

  const Basis& basis;
  std::size_t atom;
  long first, end;
  std::size_t lmax;
  double exponent;
  Vector position, distance{};
  std::vector<Orders> powers;
  std::vector<long> columns;
  double factors[3][3][LIBXSTREAM_GRID_MAX_L + 3]{};  // by axis, order of the derivative, and power
};

class Task {
 public:
  Task(const Tasks& tasks, long task)
      : a(tasks, tasks.iatom[task], tasks.iset[task] - 1, tasks.ipgf[task] - 1, position_of(tasks, task, 0)),
        b(tasks, tasks.jatom[task], tasks.jset[task] - 1, tasks.jpgf[task] - 1, position_of(tasks, task, 1)),
        level(static_cast<std::size_t>(tasks.level[task] - 1)),
        tasks_(tasks),
        task_(task),
        centre_(position_of(tasks, task, b.exponent / (a.exponent + b.exponent))) {}

  // Calls visit(pair, index of a, index of b).
  template <class Visit>
  void for_pairs(const Visit& visit) const {
    for (std::size_t i = 0; i < a.powers.size(); ++i) {
      for (std::size_t j = 0; j < b.powers.size(); ++j) visit(i * b.powers.size() + j, i, j);
    }
  }

  // Calls visit(pair, element of the blocks, weight).
  template <class Visit>
  void for_elements(const Visit& visit) const {
    const long block = tasks_.block_offsets[tasks_.block[task_] - 1];
    for_pairs([&](std::size_t pair, std::size_t i, std::size_t j) {
      for (long s = a.first; s < a.end; ++s) {
        for (long t = b.first; t < b.end; ++t) {
          const long element = block + (a.atom <= b.atom ? s + t * a.basis.nsgf : t + s * b.basis.nsgf);
          visit(pair, static_cast<std::size_t>(element),
                a.basis.sphi[s * a.basis.maxco + a.columns[i]] * b.basis.sphi[t * b.basis.maxco + b.columns[j]]);
        }
      }
    });
  }

  // w D(a, b)
  [[nodiscard]] std::vector<double> density(const double* pab) const {
    std::vector<double> sums(a.powers.size() * b.powers.size());
    for_elements([&](std::size_t pair, std::size_t element, double weight) {
      sums[pair] += (a.atom == b.atom ? 1 : 2) * weight * pab[element];
    });
    return sums;
  }

  // Moves both sides to each point, and calls visit(its stored index).
  template <class Visit>
  void for_points(const Visit& visit) {
    const double *dh = tasks_.dh + 9 * level, *inverse = tasks_.dh_inv + 9 * level, radius = tasks_.radius[task_];
    if (std::any_of(dh, dh + 9, [&](double element) { return 2 * radius < std::abs(element); })) return;
    std::array<long, 3> c{}, reach{}, g{};
    for (std::size_t i = 0; i < 3; ++i) {
      c[i] =
          std::lround(std::floor(inverse[i] * centre_[0] + inverse[3 + i] * centre_[1] + inverse[6 + i] * centre_[2]));
      reach[i] = 2 + std::lround(std::ceil(radius * std::hypot(inverse[i], inverse[3 + i], inverse[6 + i])));
    }
    for (g[2] = c[2] - reach[2]; g[2] <= c[2] + reach[2]; ++g[2]) {
      for (g[1] = c[1] - reach[1]; g[1] <= c[1] + reach[1]; ++g[1]) {
        for (g[0] = c[0] - reach[0]; g[0] <= c[0] + reach[0]; ++g[0]) {
          Vector r{};
          for (std::size_t j = 0; j < 3; ++j)
            r[j] = double(g[0]) * dh[j] + double(g[1]) * dh[3 + j] + double(g[2]) * dh[6 + j];
          const bool is_covered = tasks_.orthorhombic != 0 && tasks_.border_mask[task_] == 0
                                      ? is_in_rounded_sphere({g[0] - c[0], g[1] - c[1], g[2] - c[2]})
                                      : std::hypot(r[0] - centre_[0], r[1] - centre_[1], r[2] - centre_[2]) <= radius;
          const long index = is_covered ? stored_index(g) : -1;
          if (index < 0) continue;
          a.move_to(r), b.move_to(r);
          visit(static_cast<std::size_t>(index));
        }
      }
    }
  }

  Side a, b;
  std::size_t level;

 private:
  static Vector position_of(const Tasks& tasks, long task, double share) {
    const double *atom = tasks.positions + 3L * (tasks.iatom[task] - 1), *rab = tasks.rab + 3 * task;
    return {atom[0] + share * rab[0], atom[1] + share * rab[1], atom[2] + share * rab[2]};
  }

  [[nodiscard]] bool is_in_rounded_sphere(const std::array<long, 3>& d) const {
    const double *dh = tasks_.dh + 9 * level, *inverse = tasks_.dh_inv + 9 * level;
    const double finest = std::min({dh[0], dh[4], dh[8]});
    double rest = std::pow(finest * std::max(1.0, std::ceil(tasks_.radius[task_] / finest)), 2);
    for (std::size_t axis = 3; axis-- > 0;) {
      const auto e = static_cast<double>(d[axis] <= 0 ? -d[axis] : d[axis] - 1);
      if (e > 1e-8 + std::sqrt(std::max(0.0, rest)) * inverse[4 * axis]) return false;
      rest -= std::pow(e * dh[4 * axis], 2);
    }
    return true;
  }

  // -1 for a point that is not local, or is masked.
  [[nodiscard]] long stored_index(const std::array<long, 3>& g) const {
    long index = 0;
    for (std::size_t axis = 3; axis-- > 0;) {
      const std::size_t at = 3 * level + axis;
      const long period = tasks_.npts_global[at], size = tasks_.npts_local[at], border = tasks_.border_width[at];
      const long stored = ((g[axis] - tasks_.shift_local[at]) % period + period) % period;
      const int bits = tasks_.border_mask[task_] >> 2 * axis;
      if (stored < ((bits & 1) != 0 ? border : 0) || stored >= size - ((bits & 2) != 0 ? border : 0)) return -1;
      index = index * size + stored;
    }
    return index;
  }

  const Tasks& tasks_;
  long task_;
  Vector centre_;
};

// The density or tau, with further derivatives of either function.
double product(bool tau, const Task& task, std::size_t i, std::size_t j, const Orders& of_a, const Orders& of_b) {
  if (!tau) return task.a(i, of_a) * task.b(j, of_b);
  double sum = 0;
  for (std::size_t k = 0; k < 3; ++k) sum += 0.5 * task.a(i, along(k, of_a)) * task.b(j, along(k, of_b));
  return sum;
}

double function_at(int func, const Task& task, std::size_t i, std::size_t j) {
  if (func <= 200) return product(func == 200, task, i, j, {}, {});
  const auto f = [&](const Orders& of_a, const Orders& of_b) { return task.a(i, of_a) * task.b(j, of_b); };
  const auto last = static_cast<std::size_t>(func % 10 - 1) % 3;
  const Orders d = along(func / 100 == 4 ? static_cast<std::size_t>(func / 10 % 10 - 1) : last);
  switch (func / 100) {
    case 3:
      return f({}, d) - f(d, {});
    case 4:
      return task.b.distance[last] * (f({}, d) - f(d, {}));
    case 5:
      return f({}, d) + f(d, {});
    case 6:
      return f(d, d);
    case 7:
      return f(along((last + 1) % 3, d), along((last + 1) % 3, d));
    case 8:
      return f(along(last, d), along(last, d));
    case 9:
      return func <= 903 ? -f(d, {}) : -f({}, d);
    default:
      return 2 * task.a.exponent * task.a.distance[last] * f({}, {});
  }
}

void add_derivatives(Integrals& sums, bool tau, const Task& task, const std::vector<double>& density, double value) {
  for (std::size_t q = 0; q < 3; ++q) {
    double on_a = 0, on_b = 0;
    task.for_pairs([&](std::size_t pair, std::size_t i, std::size_t j) {
      on_a -= value * density[pair] * product(tau, task, i, j, along(q), {});
      on_b -= value * density[pair] * product(tau, task, i, j, {}, along(q));
    });
    sums.forces[3 * task.a.atom + q] += on_a;
    sums.forces[3 * task.b.atom + q] += on_b;
    for (std::size_t p = 0; p < 3; ++p) sums.virial[3 * p + q] += task.a.distance[p] * on_a + task.b.distance[p] * on_b;
  }
}

}  // namespace

Grids reference_collocate(const Tasks& tasks, int func, const double* pab, int stride) {
  Grids grids;
  while (std::ssize(grids) < tasks.nlevels) grids.emplace_back(point_count(tasks, grids.size()));
  for (int index = 0; index < tasks.ntasks; ++index) {
    if (tasks.block[index] % stride != 0) continue;
    Task task(tasks, index);
    const std::vector<double> density = task.density(pab);
    task.for_points([&](std::size_t point) {
      double sum = 0;
      task.for_pairs([&](std::size_t pair, std::size_t i, std::size_t j) {
        sum += density[pair] * function_at(func, task, i, j);
      });
      grids[task.level][point] += sum;
    });
  }
  return grids;
}

Integrals reference_integrate(const Tasks& tasks, bool tau, const double* pab, const Grids& grids, int stride) {
  Integrals sums{std::vector<double>(blocks_length(tasks)),
                 std::vector<double>(3 * static_cast<std::size_t>(tasks.natoms)), std::vector<double>(9)};
  for (int index = 0; index < tasks.ntasks; ++index) {
    if (tasks.block[index] % stride != 0) continue;
    Task task(tasks, index);
    const std::vector<double> density = task.density(pab);
    std::vector<double> integrals(density.size());
    task.for_points([&](std::size_t point) {
      const double value = grids[task.level][point];
      task.for_pairs([&](std::size_t pair, std::size_t i, std::size_t j) {
        integrals[pair] += value * product(tau, task, i, j, {}, {});
      });
      add_derivatives(sums, tau, task, density, value);
    });
    task.for_elements(
        [&](std::size_t pair, std::size_t element, double weight) { sums.hab[element] += weight * integrals[pair]; });
  }
  return sums;
}

double deviation(const double* actual, const std::vector<double>& expected) {
  double difference = 0, magnitude = 0;
  for (const double value : expected) {
    if (std::isnan(*actual)) return INFINITY;
    difference = std::max(difference, std::abs(*actual++ - value));
    magnitude = std::max(magnitude, std::abs(value));
  }
  return difference == 0 ? 0 : difference / magnitude;
}

}  // namespace xs::grid

#include "grid/lattice.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"

namespace xs::grid {
namespace {

// CP2K's allowance for points that lie on the sphere.
constexpr double kSlack = 1e-8;

// Among the monomials of one total degree.
std::size_t index_of(int total, int y, int z) { return static_cast<std::size_t>(y * (2L * total + 3 - y) / 2 + z); }

std::size_t count_of(int total) { return index_of(total, total + 1, 0); }

}  // namespace

Lattice::Lattice(const Tasks& tasks, std::size_t level) : level_(level) {
  for (std::size_t i = 0; i < 3; ++i) {
    std::copy_n(tasks.dh + 9 * level + 3 * i, 3, dh_[i].begin());
    std::copy_n(tasks.dh_inv + 9 * level + 3 * i, 3, inverse_[i].begin());
    for (const double element : dh_[i]) largest_element_ = std::max(largest_element_, std::abs(element));
    record_.spacing[i] = dh_[i][i];
    record_.period[i] = tasks.npts_global[3 * level + i];
    record_.size[i] = tasks.npts_local[3 * level + i];
    record_.border[i] = tasks.border_width[3 * level + i];
    shift_[i] = tasks.shift_local[3 * level + i];
  }
  for (std::size_t i = 0; i < 3; ++i)
    points_per_length_[i] = std::hypot(inverse_[0][i], inverse_[1][i], inverse_[2][i]);
  finest_ = std::ranges::min(record_.spacing);
  const auto dot = [&](std::size_t i, std::size_t j) {
    return dh_[i][0] * dh_[j][0] + dh_[i][1] * dh_[j][1] + dh_[i][2] * dh_[j][2];
  };
  record_.yy = dot(1, 1);
  record_.slope_x = -dot(0, 1) / record_.yy;
  record_.slope_z = -dot(2, 1) / record_.yy;
  record_.xx = dot(0, 0) + dot(0, 1) * record_.slope_x;
  record_.xz = 2 * (dot(0, 2) + dot(0, 1) * record_.slope_z);
  record_.zz = dot(2, 2) + dot(2, 1) * record_.slope_z;
}

std::int16_t Lattice::checked_reach(double points) const {
  if (points >= LIBXSTREAM_GRID_MAX_REACH + 1) {
    fail(Status::unsupported, "a radius on level {} spans {:.0f} points, above the limit of {}", level_ + 1, points,
         +LIBXSTREAM_GRID_MAX_REACH);
  }
  return static_cast<std::int16_t>(points);
}

const Lattice::Table& Lattice::table_for(double radius, std::vector<std::int16_t>& bounds) {
  const auto steps = static_cast<std::size_t>(checked_reach(std::max(1.0, std::ceil(radius / finest_))));
  if (steps >= tables_.size()) tables_.resize(steps + 1);
  Table& table = tables_[steps];
  if (table.start >= 0) return table;

  const auto last_layer = [&](std::size_t axis, double square) {
    return static_cast<std::int16_t>(kSlack + std::sqrt(std::max(0.0, square)) * inverse_[axis][axis]);
  };
  const auto square_of = [&](std::size_t axis, int layer) { return std::pow(layer * record_.spacing[axis], 2); };
  const double square = std::pow(finest_ * static_cast<double>(steps), 2);
  table = {static_cast<int>(bounds.size()), {last_layer(0, square), last_layer(1, square), last_layer(2, square)}};
  const int width = table.reach[0] + 1;
  bounds.resize(bounds.size() + static_cast<std::size_t>(width * (table.reach[2] + 2)), -1);
  for (int z = 0; z <= table.reach[2]; ++z) {
    const double rest = square - square_of(2, z);
    for (std::int16_t y = 0; y <= last_layer(1, rest); ++y)
      std::fill_n(bounds.begin() + table.start + z * width, last_layer(0, rest - square_of(1, y)) + 1, y);
  }
  return table;
}

Sphere Lattice::place(Rule rule, const Vector& centre, double exponent, double radius,
                      std::vector<std::int16_t>& bounds) {
  Sphere sphere{};
  sphere.exponent = exponent;
  Vector point{}, shift = centre;
  for (std::size_t i = 0; i < 3; ++i) {
    point[i] = std::floor(inverse_[0][i] * centre[0] + inverse_[1][i] * centre[1] + inverse_[2][i] * centre[2]);
    if (!(std::abs(point[i]) < 1e9)) fail(Status::argument, "a task lies {} points from the origin", point[i]);
    long stored = static_cast<long>(point[i]) - shift_[i];
    if (stored < 0 || stored >= record_.period[i]) stored %= record_.period[i];
    sphere.centre[i] = static_cast<int>(stored < 0 ? stored + record_.period[i] : stored);
  }
  if (rule == Rule::orthorhombic) {
    const Table& table = table_for(radius, bounds);
    sphere.bounds = table.start, sphere.reach = table.reach;
    for (std::size_t i = 0; i < 3; ++i) {
      sphere.shift[i] = centre[i] - point[i] * record_.spacing[i];
      // This rule has no test for the end of the grid.
      const int size = record_.size[i], reach = table.reach[i];
      if (size < record_.period[i] && (sphere.centre[i] < reach || sphere.centre[i] + reach + 1 >= size))
        fail(Status::unsupported, "a task without a border mask reaches past the local part of level {}", level_ + 1);
    }
    return sphere;
  }
  // The kernels start at the surface, where the Gaussian must not underflow.
  sphere.radius = std::min(radius, std::sqrt(600 / exponent));
  for (std::size_t j = 0; j < 3; ++j) shift[j] -= point[0] * dh_[0][j] + point[1] * dh_[1][j] + point[2] * dh_[2][j];
  for (std::size_t i = 0; i < 3; ++i) {
    sphere.shift[i] = inverse_[0][i] * shift[0] + inverse_[1][i] * shift[1] + inverse_[2][i] * shift[2];
    sphere.reach[i] = checked_reach(sphere.radius * points_per_length_[i] + 1e-6);
  }
  return sphere;
}

// A monomial is one of a lower degree times a Cartesian coordinate, which is linear in the grid's.
void Lattice::add_transforms(int degree, std::vector<double>& transforms) {
  record_.transform = static_cast<int>(transforms.size());
  transforms.push_back(1);
  for (int total = 1; total <= degree; ++total) {
    const std::size_t count = count_of(total), lower_count = count_of(total - 1), start = transforms.size();
    transforms.resize(start + count * count);
    for (int y = 0; y <= total; ++y) {
      for (int z = 0; y + z <= total; ++z) {
        const std::size_t axis = y > 0 ? 1 : z > 0 ? 2 : 0;
        const std::size_t lower_row = index_of(total - 1, axis == 1 ? y - 1 : y, axis == 2 ? z - 1 : z);
        const double* lower = &transforms[start - lower_count * (lower_count - lower_row)];
        double* row = &transforms[start + count * index_of(total, y, z)];
        for (int v = 0; v < total; ++v) {
          for (int w = 0; v + w < total; ++w, ++lower) {
            row[index_of(total, v, w)] += *lower * dh_[0][axis];
            row[index_of(total, v + 1, w)] += *lower * dh_[1][axis];
            row[index_of(total, v, w + 1)] += *lower * dh_[2][axis];
          }
        }
      }
    }
  }
}

}  // namespace xs::grid

#pragma once

#include <vector>

#include "grid/tasks.hpp"

namespace xs::grid {

// One level's points, and where Gaussians lie among them.
class Lattice {
 public:
  using Vector = std::array<double, 3>;

  Lattice(const Tasks& tasks, std::size_t level);

  [[nodiscard]] const Level& record() const { return record_; }
  // CP2K skips a task that is this small.
  [[nodiscard]] bool is_negligible(double radius) const { return 2 * radius < largest_element_; }
  // Fills in all but `sums`, `degree` and `mask`. A new radius under the orthorhombic rule adds a table to `bounds`.
  Sphere place(Rule rule, const Vector& centre, double exponent, double radius, std::vector<std::int16_t>& bounds);
  // Appends the matrices of kernels/grid/polynomials.cl, up to that total degree.
  void add_transforms(int degree, std::vector<double>& transforms);

 private:
  struct Table {
    int start = -1;
    std::array<std::int16_t, 3> reach{};
  };

  const Table& table_for(double radius, std::vector<std::int16_t>& bounds);
  [[nodiscard]] std::int16_t checked_reach(double points) const;

  std::size_t level_;
  std::array<Vector, 3> dh_{}, inverse_{};
  std::array<int, 3> shift_{};
  Vector points_per_length_{};
  double largest_element_ = 0, finest_;
  Level record_{};
  std::vector<Table> tables_;  // by the radius in the finest spacing
};

}  // namespace xs::grid

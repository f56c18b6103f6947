// What is done once for a task list: tasks are placed on their grids, sorted by place, and cut into chunks.
#pragma once

#include <vector>

#include "grid/basis_tables.hpp"

namespace xs::grid {

// Of all tasks before a chunk.
struct Totals {
  int tasks = 0;
  std::uint64_t tiles = 0;
  // Of the numbers of coefficients in one, two and three variables. They give that number for any raise of the degrees.
  std::array<std::uint64_t, 3> sums{};

  [[nodiscard]] std::uint64_t coefficients(int raise) const {
    const auto r = static_cast<std::uint64_t>(raise);
    return sums[2] + r * sums[1] + r * (r + 1) / 2 * sums[0] +
           r * (r + 1) * (r + 2) / 6 * static_cast<std::uint64_t>(tasks);
  }
};

// The chunks of one level under one rule.
struct Part {
  std::size_t level;
  Rule rule;
  std::size_t first_chunk, end_chunk;
};

// What the host needs to launch.
struct Outline {
  std::vector<Part> parts;     // by level
  std::vector<Totals> totals;  // for each chunk, and for the end
  std::array<std::array<int, kMaxDegree + 1>, kRules.size()> counts{};
};

struct Layout {
  // The tasks have been validated.
  explicit Layout(const Tasks& tasks);

  BasisTables bases;
  std::vector<Level> levels;
  std::vector<Sphere> spheres;
  std::vector<Pair> pairs;
  std::vector<Chunk> chunks;
  std::vector<std::int16_t> bounds;
  std::vector<double> transforms;
  Outline outline;
};

}  // namespace xs::grid

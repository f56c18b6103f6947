// The caller's description of a task list.
#pragma once

#include <cstddef>

#include "grid/records.hpp"

namespace xs::grid {

using Tasks = libxstream_grid_tasks_t;
using Basis = libxstream_grid_basis_t;

// Throws Status::argument for a wrong description, and Status::unsupported for one past a limit.
void validate(const Tasks& tasks);

// Levels and tasks count from 0 here, and atoms from 1.
inline const Basis& basis_of(const Tasks& tasks, int atom) { return tasks.bases[tasks.kinds[atom - 1] - 1]; }

inline Rule rule_of(const Tasks& tasks, std::size_t task) {
  return tasks.orthorhombic != 0 && tasks.border_mask[task] == 0 ? Rule::orthorhombic : Rule::general;
}

inline std::size_t point_count(const Tasks& tasks, std::size_t level) {
  const int* size = tasks.npts_local + 3 * level;
  return static_cast<std::size_t>(long{size[0]} * size[1] * size[2]);
}

// The end of the last block that a task uses.
std::size_t blocks_length(const Tasks& tasks);

}  // namespace xs::grid

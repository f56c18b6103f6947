#include "smm/problem.hpp"

#include "runtime/format.hpp"

namespace xs::smm {

std::string describe(const Shape& shape) { return formatted("{}x{}x{}", shape.m, shape.n, shape.k); }

std::string describe(const Problem& problem) {
  if (problem.is_uniform()) return describe(problem.shape) + (problem.b_transposed ? "" : "/plain-b");
  return problem.kind == StackKind::mixed_small ? "mixed-small" : "mixed-large";
}

std::string type_obstacle(const DeviceInfo& device, ElementType type) {
  return is_double(type) && !device.has_fp64 ? device.name + " has no FP64" : "";
}

}  // namespace xs::smm

// Stacks of one shape.
#pragma once

#include "smm/plan.hpp"

namespace xs::smm {

// Three offsets per entry (A, B, C) in device memory, counting from `base`.
struct DeviceStack {
  BufferView entries;
  int size = 0;
  int base = 0;
};

// False if there is nothing to do. Fails for a negative size or extent, or one past the limit.
bool has_work(const Shape& shape, int size);

// Checks the arrays before it builds anything.
void multiply(Stream& stream, Planner& planner, const Problem& problem, const DeviceStack& stack,
              const Operands& operands);
void multiply(Stream& stream, Plan& plan, const DeviceStack& stack, const Operands& operands);

}  // namespace xs::smm

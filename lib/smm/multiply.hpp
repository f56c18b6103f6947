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

void multiply(Stream& stream, Plan& plan, const DeviceStack& stack, const Operands& operands);

}  // namespace xs::smm

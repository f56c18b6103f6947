// Stacks of one shape.
#pragma once

#include "smm/stacks.hpp"

namespace xs::smm {

// Three offsets per entry (A, B, C) in device memory, counting from `base`.
struct DeviceStack {
  BufferView entries;
  int size = 0;
  int base = 0;
};

// Checks the arrays before it builds anything.
void multiply(Stream& stream, Selector<Stacks>& selector, const Problem& problem, const DeviceStack& stack,
              const Operands& operands);
void multiply(Stream& stream, const StackPlan& plan, const DeviceStack& stack, const Operands& operands);

}  // namespace xs::smm

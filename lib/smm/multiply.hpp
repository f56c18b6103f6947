// Stacks of one shape.
#pragma once

#include "smm/stacks.hpp"

namespace xs::smm {

// The stack has three offsets per entry (A, B, C). The arrays are checked before anything is built. Until the shape's
// own kernel is ready, this runs the general one.
void multiply(Stream& stream, const Problem& problem, const DeviceStack& stack, const Operands& operands);
void multiply(Stream& stream, const StackPlan& plan, const DeviceStack& stack, const Operands& operands);

}  // namespace xs::smm

// Stacks of mixed shapes: one launch of a kernel that reads the extents from the stack.
#pragma once

#include "smm/mixed_stack.hpp"
#include "smm/stacks.hpp"

namespace xs::smm {

// A stack on the host is checked against the arrays first, and is free on return.
void multiply_mixed(Stream& stream, ElementType type, const MixedStack& stack, const Operands& operands);
void multiply_mixed(Stream& stream, const StackPlan& plan, const MixedStack& stack, const Operands& operands);

}  // namespace xs::smm

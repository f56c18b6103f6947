// Stacks of mixed shapes. The host sorts the products into two size classes and uploads them; each class is
// one launch of a kernel that takes the extents at run time.
#pragma once

#include "smm/stacks.hpp"

namespace xs::smm {

inline constexpr int kLongestMixedStack = 1 << 24;

// Host memory. An entry starts with m, n, k and the offsets of A, B and C, which count from `base`.
struct HostStack {
  const int* entries = nullptr;
  int size = 0;
  int stride = 6;
  int base = 0;
  int transposed_up_to = 0;  // the limit of is_b_transposed()
};

// False if every entry has a zero extent, in which case the arrays may not even exist.
bool has_products(const HostStack& stack);

// Checks every product against the arrays first. The stack is free on return.
void multiply_mixed(Stream& stream, Selector<Stacks>& selector, ElementType type, const HostStack& stack,
                    const Operands& operands);

// The same with given plans, for the small and the large class.
void multiply_mixed(Stream& stream, const StackPlan& small, const StackPlan& large, const HostStack& stack,
                    const Operands& operands);

}  // namespace xs::smm

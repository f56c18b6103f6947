// A mixed stack whose small extents share one integer, which saves a third of the upload.
#pragma once

#include "smm/mixed_stack.hpp"

namespace xs::smm {

inline constexpr int kPackedEntryLength = 4, kLargestPacked = 255;
// The kernels know such a stack by this shape.
inline constexpr Shape kPacked{-1, 0, 0};

constexpr int packed(const Shape& shape) { return shape.m | shape.n << 8 | shape.k << 16; }

// Like copy_checked(), to memory that is aligned to 16 bytes. It gives up, and returns nothing, where an extent is too
// large or copy_checked() would be faster.
std::optional<Shape> pack_checked(const MixedStack& stack, const Lengths& lengths, int* copy);

}  // namespace xs::smm

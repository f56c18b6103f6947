// A stack of mixed shapes, and the host's one pass over its entries.
#pragma once

#include <complex>
#include <optional>

#include "runtime/profile/profile.hpp"
#include "smm/problem.hpp"

namespace xs::smm {

inline constexpr int kLongestMixedStack = 1 << 24;
// Integers in an entry on the device: m, n, k and the offsets of A, B and C.
inline constexpr int kMixedEntryLength = 6;
// Small extents share one integer, which saves a third of the upload. The kernels know such a stack by this shape.
inline constexpr int kPackedEntryLength = 4, kLargestPacked = 255;
inline constexpr Shape kPacked{-1, 0, 0};

constexpr int packed(const Shape& shape) { return shape.m | shape.n << 8 | shape.k << 16; }

struct MixedStack {
  const int* entries = nullptr;  // host memory. Each starts with those six integers
  int size = 0;
  int stride = kMixedEntryLength;
  int base = 0;              // from which the offsets count
  int transposed_up_to = 0;  // the limit of is_b_transposed()
  std::complex<double> alpha = 1;
  // The caller's copy on the device. With it, `entries` may be null, and nothing is checked.
  std::optional<BufferView> on_device{};
};

// False if every entry is known to have a zero extent, in which case the arrays may not even exist.
bool has_products(const MixedStack& stack);

// Elements in each array.
struct Lengths {
  long a, b, c;
};

struct CopiedStack {
  Shape largest;  // of each extent
  bool is_packed;
};

// Copies the entries in the device's layout, and checks each against the arrays. `copy` is aligned to 16 bytes,
// and has room for unpacked entries.
CopiedStack copy_checked(const MixedStack& stack, const Lengths& lengths, int* copy);

// For the profile. That of a long stack is estimated from a few hundred entries.
Work work_of(const MixedStack& stack, ElementType type);

}  // namespace xs::smm

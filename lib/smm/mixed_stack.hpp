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

// Throws if the entry's shape is invalid, or a block lies outside its array.
void check_entry(const MixedStack& stack, const int* entry, const Lengths& lengths);

// Copies the entries in the device's layout, and checks each against the arrays. Returns the largest extents.
Shape copy_checked(const MixedStack& stack, const Lengths& lengths, int* copy);

// For the profile. That of a long stack is estimated from a few hundred entries.
Work work_of(const MixedStack& stack, ElementType type);

}  // namespace xs::smm

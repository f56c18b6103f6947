// The host's part of a merge, which is linear in its order but for a sort: what of diag(values) + coupling z z' is
// solved already, and what is left for the secular equation.
#pragma once

#include <span>

namespace xs::eigen {

// An index whose z is negligible keeps its value and its unit vector. The others fall into chains of nearly equal
// values. Rotations gather a chain's z in one pole, whose root goes to the chain's first index; each later index gets a
// vector in the span of the chain up to there. The rotations are given in closed form, so that the device can form
// every element of every vector independently.
struct Deflation {
  // For each chain.
  std::span<double> poles, z;
  // For each index.
  std::span<double> shares;     // its z over the length of its chain's
  std::span<double> own_parts;  // where it has no root: its vector's element at the index itself
  std::span<double> spreads;    // and, over their shares, at the chain's earlier indices
  std::span<int> chains;        // or -1
  std::span<int> roots;         // or -1
  std::span<int> ranks;         // by ascending value
};

struct SecularSize {
  int poles = 0;
  double unit = 1;  // of the poles and roots
};

// The squares of `z` add up to 2, and `coupling` is not negative. The indices without a root get their final `values`.
// `epsilon` is the device's.
SecularSize deflate(std::span<double> values, std::span<const double> z, double coupling, double epsilon,
                    const Deflation& result);

}  // namespace xs::eigen

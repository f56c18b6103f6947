// The host's part of a merge. It finds the eigenpairs of diag(values) + coupling z z' that are known without solving
// anything, and sets up the secular equation for the others. Apart from a sort, that takes linear time.
#pragma once

#include <span>

namespace xs::eigen {

// Each index of the merge is one of three kinds:
//
// - Its z is negligible. Its value is an eigenvalue, and its unit vector the eigenvector.
// - It starts a chain: a run of indices whose values are nearly equal, often a run of one. Givens rotations move all of
//   the chain's z into one element, so a chain is one pole of the secular equation. This index gets that pole's root.
// - It continues a chain. The rotations have made its z zero, which deflates it too. Its eigenvector has own_parts[j]
//   at the index j itself, shares[i] * spreads[j] at each earlier index i of the chain, and zeros elsewhere.
//
// With the rotations in this closed form, the device can compute every element of every eigenvector independently.
struct Deflation {
  // For each chain.
  std::span<double> poles, z;
  // For each index.
  std::span<double> shares;  // its z, divided by the 2-norm of its chain's
  std::span<double> own_parts, spreads;
  std::span<int> chains;  // the chain that it belongs to, or -1
  std::span<int> roots;   // the chain that it starts, or -1
  std::span<int> ranks;   // its position by ascending value
};

struct SecularSize {
  int poles = 0;
  double unit = 1;  // the poles and roots are in multiples of this
};

// The squares of `z` add up to 2, and `coupling` is not negative. The indices without a root get their final `values`.
// `epsilon` is that of the device's element type.
SecularSize deflate(std::span<double> values, std::span<const double> z, double coupling, double epsilon,
                    const Deflation& result);

}  // namespace xs::eigen

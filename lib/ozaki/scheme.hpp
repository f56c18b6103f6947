// The arithmetic of the schemes: what a count of slices or moduli can hold, and how wrong it can be.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ozaki/ozaki.hpp"

namespace xs::ozaki {

using blas::Index;

inline constexpr int kMaxSlices = 15;
// Pairwise coprime.
inline constexpr std::array kModuli = {256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199, 197,
                                       193, 191, 181, 179, 173, 167, 163, 157, 151, 149, 139, 137, 131, 127, 113};
inline constexpr int kMaxModuli = kModuli.size();

// As in kernels/ozaki/layout.cl and operand.cl.
inline constexpr Index kTileRows = 128, kTileColumns = 256, kUnit = 128;

struct Scheme {
  Method method = Method::crt;  // slices, bf16 or crt
  int count = 1;

  [[nodiscard]] bool is_modular() const { return method == Method::crt; }
  [[nodiscard]] int digit_bytes() const { return method == Method::bf16 ? 2 : 1; }
  [[nodiscard]] int sum_bytes() const { return is_modular() ? 1 : 4; }
  // The most terms whose sums fit 32 bits: a whole number of units.
  [[nodiscard]] Index longest_depth() const;
  // For crt: vectors scaled to this 2-norm, and rounded, have a product that the moduli can tell from all others.
  [[nodiscard]] float norm_limit(Index depth) const;
  // On |error| / (|A||B|) before the result is rounded, from the largest sensitivity() of kernels/ozaki/guard.cl.
  [[nodiscard]] double error_bound(double sensitivity, Index depth) const;
};

// The guard's product is that of one int8 slice.
inline constexpr Scheme kGuardScheme{Method::slices, 1};

// Native's worst case is depth * u, but its usual error on data of both signs is about 0.4 u at any depth. Ours is
// usually the bound over 2 sqrt(depth) or less, so this keeps it well below that too.
double default_tolerance(Index depth);

// The tables of kernels/ozaki/crt.cl for one count.
struct CrtTables {
  struct Reducer {
    std::array<std::uint32_t, 4> weights;
    std::uint32_t offset, modulus, reciprocal, unused;
  };
  struct BigNumber {
    std::array<double, 7> limbs;
    double inverse;
  };

  explicit CrtTables(int count);

  std::array<Reducer, kMaxModuli> of_a{}, of_b{};
  std::array<BigNumber, 1 + kMaxModuli> products{};
};

// crt's kernels are compiled for a few ranges of counts.
struct CrtWidth {
  int most_planes, words, limbs;
};
CrtWidth crt_width(int count);

}  // namespace xs::ozaki

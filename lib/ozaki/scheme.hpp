// The arithmetic of the schemes: what a count of slices or moduli can hold, and how wrong it can be.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ozaki/layout.hpp"
#include "ozaki/ozaki.hpp"

namespace xs::ozaki {

// Their 120 bits are what split_integer() of kernels/ozaki/operand.cl can hold.
inline constexpr int kMaxSlices = 15;
// From 256 down, each the largest number that is coprime to all before it. A residue fits a byte.
inline constexpr std::array kModuli = {256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199, 197,
                                       193, 191, 181, 179, 173, 167, 163, 157, 151, 149, 139, 137, 131, 127, 113};
inline constexpr int kMaxModuli = kModuli.size();

struct Scheme {
  Method method = Method::crt;  // slices, bf16 or crt
  int count = 1;

  [[nodiscard]] bool is_modular() const { return method == Method::crt; }
  [[nodiscard]] int digit_bytes() const { return method == Method::bf16 ? 2 : 1; }
  [[nodiscard]] int sum_bytes() const { return is_modular() ? 1 : 4; }
  // The most terms whose sums fit 32 bits: a whole number of units.
  [[nodiscard]] Index longest_depth() const;
  // For crt: the 2-norm to which vectors are scaled. Once they are rounded, their dot product is still below half the
  // product of the moduli, so its residues determine it.
  [[nodiscard]] float norm_limit(Index depth) const;
  // A bound on |error| / (|A||B|) before the result is rounded. It takes the largest sensitivity() of
  // kernels/ozaki/guard.cl.
  [[nodiscard]] double error_bound(double sensitivity, Index depth) const;
};

// The guard's product is that of one int8 slice.
inline constexpr Scheme kGuardScheme{Method::slices, 1};

// With the unit roundoff u, native arithmetic is off by depth * u at worst, but on data of both signs usually by about
// 0.4 u at any depth. The emulation's usual error is its bound over 2 sqrt(depth), or less. So this tolerance,
// sqrt(depth) u / 4, keeps the emulation below native arithmetic in the worst case and in the usual one.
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

// crt's kernels are compiled for a few ranges of counts. These are MAX_PLANES, WORDS and LIMBS of kernels/ozaki/crt.cl.
struct CrtWidth {
  int most_planes, words, limbs;
};
CrtWidth crt_width(int count);

}  // namespace xs::ozaki

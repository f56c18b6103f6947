#include "ozaki/scheme.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace xs::ozaki {
namespace {

std::span<const int> moduli(int count) { return std::span(kModuli).first(static_cast<std::size_t>(count)); }

double product_of(std::span<const int> factors) {
  double product = 1;
  for (const int factor : factors) product *= factor;
  return product;
}

// In limbs of 40 bits between -2^39 and 2^39, so that 30 of them times a residue add up to less than 2^52.
CrtTables::BigNumber exact_product_of(std::span<const int> factors) {
  constexpr std::int64_t kRadix = std::int64_t{1} << 40U;
  std::array<std::int64_t, 7> limbs{1};
  for (const int factor : factors) {
    std::int64_t carry = 0;
    for (std::int64_t& limb : limbs) {
      limb = limb * factor + carry;
      carry = (limb + kRadix / 2) >> 40U;
      limb -= carry * kRadix;
    }
  }
  CrtTables::BigNumber number{{}, 1 / product_of(factors)};
  std::copy(limbs.begin(), limbs.end(), number.limbs.begin());
  return number;
}

std::uint32_t inverse_of_product(std::span<const int> factors, int modulus) {
  int product = 1, inverse = 1;
  for (const int factor : factors) product = product * factor % modulus;
  while (inverse * product % modulus != 1) ++inverse;
  return static_cast<std::uint32_t>(inverse);
}

// For (factor * term + 128) mod modulus, where the term is high * 2^56 + low, and each half has 2^63 added.
CrtTables::Reducer reducer_of(std::uint32_t modulus, std::uint32_t factor, int words) {
  std::array<std::uint32_t, 15> weight_of_byte{factor};
  for (std::size_t byte = 1; byte < weight_of_byte.size(); ++byte)
    weight_of_byte[byte] = weight_of_byte[byte - 1] * 256 % modulus;
  CrtTables::Reducer reducer{{}, 0, modulus, std::numeric_limits<std::uint32_t>::max() / modulus + 1, 0};
  for (std::size_t byte = 0; byte < 16; ++byte)
    reducer.weights[byte / 4] |= weight_of_byte[byte - byte / 8] << 8 * (byte % 4);
  const std::uint32_t bias = 128 * (weight_of_byte[7] + (words == 4 ? weight_of_byte[14] : 0));
  reducer.offset = 128 + modulus - bias % modulus;
  return reducer;
}

}  // namespace

Index Scheme::longest_depth() const {
  constexpr Index kLargestTerm = 128 * 128;
  return std::numeric_limits<std::int32_t>::max() / kLargestTerm / (is_modular() ? 1 : count) / kUnit * kUnit;
}

float Scheme::norm_limit(Index depth) const {
  // By Cauchy and Schwarz, a dot product is at most the product of the norms. 0.499 is a half, less room for the
  // rounding to float. Rounding a term adds at most 1/2 and at most doubles it; either gives a safe limit.
  const double rounded_norm = std::sqrt(0.499 * product_of(moduli(count)));
  const double terms = static_cast<double>(std::min(depth, longest_depth()));
  return static_cast<float>(std::max(rounded_norm - std::sqrt(terms) / 2, rounded_norm / 2));
}

double Scheme::error_bound(double sensitivity, Index depth) const {
  // crt: a term is off by at most norm2 / limit. The product of two such errors adds at most half as much again.
  if (is_modular()) return 1.5 * sensitivity / norm_limit(depth);
  // Slices: in units of the last digit, a term is off by 1 from rounding, and by count - 1 from the pairs of digits
  // that are left out. 1.01 covers the pairs that lie further down.
  return 1.01 * count * std::ldexp(sensitivity, 2 - 8 * count);
}

double default_tolerance(Index depth) {
  // With one term, native arithmetic rounds only once, so the product must be exact before that rounding.
  return depth == 1 ? 0x1p-106 : 0x1p-53 * std::sqrt(static_cast<double>(depth)) / 4;
}

CrtTables::CrtTables(int count) {
  const int words = crt_width(count).words;
  products[0] = exact_product_of(moduli(count));
  for (std::size_t plane = 0; plane < moduli(count).size(); ++plane) {
    std::vector others(moduli(count).begin(), moduli(count).end());
    std::erase(others, kModuli[plane]);
    const auto modulus = static_cast<std::uint32_t>(kModuli[plane]);
    of_a[plane] = reducer_of(modulus, inverse_of_product(others, kModuli[plane]), words);
    of_b[plane] = reducer_of(modulus, 1, words);
    products[1 + plane] = exact_product_of(others);
  }
}

// 15, 16, 20 and 30 moduli have products of 118, 126, 156 and 227 bits, and terms of half as many.
CrtWidth crt_width(int count) {
  if (count <= 15) return {.most_planes = 15, .words = 2, .limbs = 3};
  if (count == 16) return {.most_planes = 16, .words = 2, .limbs = 4};
  if (count <= 20) return {.most_planes = 20, .words = 4, .limbs = 4};
  return {.most_planes = kMaxModuli, .words = 4, .limbs = 6};
}

}  // namespace xs::ozaki

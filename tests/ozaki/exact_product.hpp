// A GEMM through the public interface, and its result in exact integer arithmetic.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <random>
#include <vector>

#include "libxstream_ozaki.hpp"
#include "support/device.hpp"

namespace xs::test {

inline constexpr auto kCrt = LIBXSTREAM_GEMM_CRT, kSlices = LIBXSTREAM_GEMM_SLICES, kBf16 = LIBXSTREAM_GEMM_BF16,
                      kNative = LIBXSTREAM_GEMM_NATIVE;
inline constexpr double kRoundoff = 0x1p-53;

// A sum of products of finite doubles, in fixed point over their whole range.
class ExactSum {
 public:
  void add(double a, double b) {
    int a_exponent = 0, b_exponent = 0;
    const auto a_bits = static_cast<std::int64_t>(std::frexp(a, &a_exponent) * 0x1p53);
    const auto b_bits = static_cast<std::int64_t>(std::frexp(b, &b_exponent) * 0x1p53);
    const int position = a_exponent + b_exponent - 106 - kLowest;
    const __int128 product = static_cast<__int128>(a_bits) * b_bits;
    __int128* limb = limbs_.data() + position / 32;
    limb[0] += static_cast<__int128>(static_cast<std::uint64_t>(product)) << position % 32;
    limb[2] += (product >> 64) * (std::int64_t{1} << position % 32);
  }

  // Rounded to 64 bits, after all cancellation.
  [[nodiscard]] long double value() const {
    long double sum = 0;
    __int128 carry = 0;
    for (int index = 0; index < kLimbs; ++index) {
      carry += limbs_.data()[index];
      const auto digit = static_cast<std::int32_t>(carry);
      carry = (carry - digit) >> 32;
      if (digit != 0) sum += std::ldexp(static_cast<long double>(digit), 32 * index + kLowest);
    }
    return sum;
  }

 private:
  static constexpr int kLowest = -2272, kLimbs = 140;
  std::array<__int128, kLimbs> limbs_{};
};

// Both signs and full mantissas, times a random power of two from 2^-spread to 1.
inline std::vector<double> random_reals(std::size_t count, unsigned seed, int spread = 0) {
  std::mt19937_64 random(seed);
  std::vector<double> values(count);
  for (double& value : values) {
    const int exponent = -63 - static_cast<int>(random() % (spread + 1));
    value = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())), exponent);
  }
  return values;
}

// C = A B, real, column-major and packed.
struct RealProduct {
  RealProduct(int rows, int columns, int depth, int spread = 0)
      : m(rows), n(columns), k(depth), a(random_reals(m * k, 1, spread)), b(random_reals(k * n, 2, spread)) {}
  RealProduct(std::vector<double> row, std::vector<double> column)
      : m(1), n(1), k(row.size()), a(std::move(row)), b(std::move(column)) {}

  // Into an array of NaN.
  template <class Multiply>
  const std::vector<double>& run_by(const Multiply& multiply) {
    const libxstream::Stream stream;
    const libxstream::DeviceArray<double> on_a(a, stream), on_b(b, stream),
        on_c(std::vector(m * n, std::nan("")), stream);
    multiply(on_a.data(), on_b.data(), on_c.data(), stream);
    return c = contents(on_c, stream);
  }

  const std::vector<double>& run(const libxstream::ozaki::Options& options) {
    return run_by([&](const double* on_a, const double* on_b, double* on_c, const libxstream::Stream& stream) {
      report = libxstream::ozaki::gemm(LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_NO_TRANSPOSE, LIBXSTREAM_NO_TRANSPOSE, m, n,
                                       k, 1, on_a, m, on_b, k, 0, on_c, m, options, stream);
    });
  }

  // |c - exact| / (|A||B|) of one entry.
  [[nodiscard]] double error_at(long row, long column) const {
    if (!std::isfinite(c[row + column * m])) return INFINITY;
    ExactSum difference;
    long double magnitude = 0;
    for (long term = 0; term < k; ++term) {
      const double left = a.data()[row + term * m], right = b.data()[term + column * k];
      difference.add(left, right);
      magnitude += std::abs(static_cast<long double>(left) * right);
    }
    difference.add(-1, c[row + column * m]);
    const long double size = std::abs(difference.value());
    return size == 0 ? 0 : static_cast<double>(size / magnitude);
  }

  // The largest over every `stride`th entry.
  [[nodiscard]] double error(long stride = 1) const {
    double largest = 0;
    for (long at = m * n - 1; at >= 0; at -= stride) largest = std::max(largest, error_at(at % m, at / m));
    return largest;
  }

  long m, n, k;
  std::vector<double> a, b, c;
  libxstream::ozaki::Report report{};
};

}  // namespace xs::test

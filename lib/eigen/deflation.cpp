#include "eigen/deflation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace xs::eigen {
namespace {

// Takes the indices in ascending order of their values.
class ChainBuilder {
 public:
  ChainBuilder(const Deflation& result, double tolerance) : result_(result), tolerance_(tolerance) {}

  [[nodiscard]] int count() const { return static_cast<int>(count_); }

  // Returns the index's eigenvalue. For one that starts a chain, the secular equation will replace it.
  double add(std::size_t index, double value, double z) {
    result_.shares[index] = z;
    if (count_ > 0) {
      double &pole = result_.poles[count_ - 1], &length = result_.z[count_ - 1];
      const double joined = std::sqrt(length * length + z * z), cosine = z / joined, sine = length / joined;
      const double gap = value - pole;
      if (std::abs(gap * cosine * sine) <= tolerance_) {
        const double deflated = pole + gap * sine * sine;
        result_.chains[index] = count() - 1;
        result_.own_parts[index] = -sine;
        result_.spreads[index] = cosine / length;
        pole += gap * cosine * cosine;
        length = joined;
        return deflated;
      }
    }
    result_.chains[index] = result_.roots[index] = count();
    result_.poles[count_] = value;
    result_.z[count_++] = std::abs(z);
    return value;
  }

  // After the last add(), when the 2-norm of each chain's z is known.
  void normalize() const {
    for (std::size_t index = 0; index < result_.chains.size(); ++index) {
      if (result_.chains[index] < 0) continue;
      const double length = result_.z[static_cast<std::size_t>(result_.chains[index])];
      result_.shares[index] /= length;
      result_.spreads[index] *= length;
    }
  }

 private:
  const Deflation& result_;
  double tolerance_;
  std::size_t count_ = 0;
};

}  // namespace

SecularSize deflate(std::span<double> values, std::span<const double> z, double coupling, double epsilon,
                    const Deflation& result) {
  const std::span<int> ranks = result.ranks;
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return values[a] < values[b]; });

  // Each merge has its own scale, so that a small one of a graded matrix neither underflows nor is deflated whole.
  const double norm = std::max({-values[order.front()], values[order.back()], 2 * coupling});
  const double unit = norm > 0 ? std::ldexp(1.0, std::ilogb(norm)) : 1;
  const double tolerance = 2 * epsilon * (norm / unit), strength = coupling / unit,
               root_of_strength = std::sqrt(strength);

  ChainBuilder chains(result, tolerance);
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const std::size_t index = order[rank];
    ranks[index] = static_cast<int>(rank);
    result.chains[index] = result.roots[index] = -1;
    result.own_parts[index] = 1;
    result.shares[index] = result.spreads[index] = 0;
    if (strength * std::abs(z[index]) <= tolerance) continue;
    values[index] = unit * chains.add(index, values[index] / unit, root_of_strength * z[index]);
  }
  chains.normalize();
  return {chains.count(), unit};
}

}  // namespace xs::eigen

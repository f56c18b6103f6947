#pragma once

#include <concepts>
#include <random>
#include <vector>

namespace xs::bench {

using Reals = std::vector<double>;

// Uniform in (-1, 1), and new at each call.
Reals random_reals(std::integral auto count) {
  static std::mt19937_64 engine;
  Reals values(static_cast<std::size_t>(count));
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(engine);
  return values;
}

}  // namespace xs::bench

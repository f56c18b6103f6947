#pragma once

#include <random>
#include <type_traits>
#include <vector>

namespace xs::test {

// Reals have full mantissas.
template <class T>
std::vector<T> random_values(std::size_t count, T lowest, T highest, unsigned seed = 1) {
  std::mt19937_64 random(seed);
  std::conditional_t<std::is_integral_v<T>, std::uniform_int_distribution<T>, std::uniform_real_distribution<T>> pick(
      lowest, highest);
  std::vector<T> values(count);
  for (T& value : values) value = pick(random);
  return values;
}

}  // namespace xs::test

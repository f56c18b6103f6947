#pragma once

#include <concepts>

namespace xs {

// Division that rounds up, without overflow. `count` is not negative.
template <std::integral Count, std::integral Unit>
constexpr auto ceil_div(Count count, Unit unit) {
  return count / unit + (count % unit != 0 ? 1 : 0);
}

}  // namespace xs

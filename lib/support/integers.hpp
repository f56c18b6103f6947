#pragma once

#include <concepts>

namespace xs {

// For a count from 0 up, of any size.
template <std::integral Count, std::integral Unit>
constexpr auto ceil_div(Count count, Unit unit) {
  return count / unit + (count % unit != 0 ? 1 : 0);
}

}  // namespace xs

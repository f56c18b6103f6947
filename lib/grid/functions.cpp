#include "grid/functions.hpp"

#include <initializer_list>

#include "runtime/error.hpp"

namespace xs::grid {
namespace {

constexpr int kTermBits = 20, kNegative = 1 << 18, kTimesExponent = 1 << 19;

// Derivatives of a and b, and distances from their atoms.
constexpr int da(int axis) { return 1 << 3 * axis; }
constexpr int db(int axis) { return da(axis) << 9; }
constexpr int ra(int axis) { return 4 * da(axis); }
constexpr int rb(int axis) { return 4 * db(axis); }

Function sum_of(int raise, std::initializer_list<int> terms, double scale = 1) {
  Function function{.scale = scale, .raise = raise};
  for (const int term : terms) function.terms |= std::int64_t{term} << kTermBits * function.term_count++;
  return function;
}

}  // namespace

Function function_of(int func) {
  if (func == kDensity) return sum_of(0, {0});
  if (func == kTau) return sum_of(2, {da(0) + db(0), da(1) + db(1), da(2) + db(2)}, 0.5);
  for (int i = 0; i < 3; ++i) {
    const int next = (i + 1) % 3;
    if (func == 301 + i) return sum_of(1, {db(i), kNegative + da(i)});
    for (int j = 0; j < 3; ++j) {
      if (func == 411 + 10 * i + j) return sum_of(2, {rb(j) + db(i), kNegative + rb(j) + da(i)});
    }
    if (func == 501 + i) return sum_of(1, {db(i), da(i)});
    if (func == 601 + i) return sum_of(2, {da(i) + db(i)});
    if (func == 701 + i) return sum_of(4, {da(i) + da(next) + db(i) + db(next)});
    if (func == 801 + i) return sum_of(4, {2 * da(i) + 2 * db(i)});
    if (func == 901 + i) return sum_of(1, {kNegative + da(i)});
    if (func == 904 + i) return sum_of(1, {kNegative + db(i)});
    if (func == 1001 + i) return sum_of(1, {kTimesExponent + ra(i)});
  }
  fail(Status::argument, "func {} is none of CP2K's functions, such as 100 for the density", func);
}

}  // namespace xs::grid

#include "cases/emulation_case.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace xs::apps {

using ozaki::Method;

void EmulationCase::run() { latest_ = ozaki::gemm(stream_, call(), options); }

Check EmulationCase::check() {
  // A fixed count runs without the guard. An infinite tolerance turns it on for its bound, and forbids nothing.
  const double tolerance = options.tolerance;
  if (options.count > 0 && tolerance == 0) options.tolerance = std::numeric_limits<double>::infinity();
  const double error = error_of(multiply());
  options.tolerance = tolerance;
  report_ = latest_;
  work_.routine = formatted("gemm-{}", name_of(report_.method));
  work_.size = report_.count;

  // Beside the bound there is rounding: once for each term natively, at most once for 128 terms in the emulation, and
  // a few times for alpha and beta.
  const bool is_native = report_.method == Method::native;
  const blas::Index parts = parts_of(call().c.type), depth = call().a.columns * parts;
  const auto roundings = static_cast<double>(4 * parts + (is_native ? depth : depth / 128));
  const bool is_within_bound = std::isfinite(error) && error <= report_.error_bound + 0x1p-53 * roundings;
  if (is_native) return {error, is_within_bound && !options.preference.is_exclusive};
  return {error, is_within_bound, {{report_.variant, {}, options.count > 0 ? "fixed" : "guard"}}};
}

// Complex operands only change how the matrices are read, which all methods share.
Cases EmulationCase::self_tests(Stream& stream, ElementType type) {
  Cases cases;
  for (const Method method : {Method::crt, Method::slices, Method::bf16}) {
    if (is_complex(type) && method != Method::crt) break;
    GemmProblem problem = random_problem(plain_product(type, 131, 67, 150));
    problem.name = formatted("{} {}", name_of(method), problem.name);
    cases.push_back(std::make_unique<EmulationCase>(stream, std::move(problem), ozaki::Options{method}));
  }
  return cases;
}

}  // namespace xs::apps

#include "results/benchmark_rows.hpp"

namespace xs::apps {

Record benchmark_row(const Measurement& result, const Limits& limits) {
  const double seconds = result.timing.seconds;
  const Limits::Bound bound = limits.bound(result.bytes, result.flops);
  return {{"routine", "", result.routine},
          {"case", "case", result.problem},
          {"type", "type", result.type},
          {"size", "size", result.size},
          {"repeats", "", long{result.timing.repeats}},
          {"microseconds", "time/us", 1e6 * seconds, "{:.1f}"},
          {"spread_percent", "+-", 100 * result.timing.spread, "{:.1f}%"},
          {"gflops", "GFLOP/s", result.flops > 0 ? Value(1e-9 * result.flops / seconds) : Value(), "{:.1f}"},
          {"gbytes_per_second", "GB/s", 1e-9 * result.bytes / seconds, "{:.1f}"},
          {"percent_of_limit", "of limit", 100 * bound.seconds / seconds, "{:.0f}%"},
          {"limit", "limit", bound.cause},
          {"error", "error", result.error.value_or(0), result.is_right ? "{:.0e}" : "WRONG {:.0e}"},
          {"right", "", result.is_right},
          {"variant", "variant", result.variant},
          {"parameter_source", "parameters", result.origin},
          {"parameters", "", result.parameters}};
}

}  // namespace xs::apps

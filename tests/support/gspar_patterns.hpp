#pragma once

#include <utility>
#include <vector>

#include "support/gspar.hpp"

namespace xs::test {

inline constexpr float kUnwritten = -777;

// Most tests share this kernel, which saves compiling.
struct Scaling {
  explicit Scaling(std::size_t size, unsigned seed = 1)
      : from(random_values<float>(size, -1, 1, seed)), to(size, kUnwritten) {}

  void bind(GSPar::Pattern::BaseParallelPattern& map, GSPar::Pattern::ParameterDirection direction = GSPAR_PARAM_OUT) {
    map.setParameter("from", std::as_const(from)).setParameter("factor", factor).setParameter("to", to, direction);
  }
  [[nodiscard]] std::vector<float> expected() const {
    std::vector<float> values = from;
    for (float& value : values) value *= factor;
    return values;
  }

  static constexpr const char* kBody = "to[x] = factor * from[x];";
  std::vector<float> from, to;
  float factor = 1.7F;
};

// Runs the test here, and again with the kernels that are meant for the other kind of device.
inline void also_in_other_variant() {
  if (!is_child())
    rerun({device().info().kind == DeviceKind::cpu ? "LIBXSTREAM_VARIANT=portable" : "LIBXSTREAM_VARIANT=cpu"});
}

}  // namespace xs::test

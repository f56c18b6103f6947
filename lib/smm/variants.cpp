#include "smm/variants.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace xs::smm {
namespace {

Grid grid_for(long items, int group) {
  return {static_cast<std::size_t>((items + group - 1) / group), static_cast<std::size_t>(group)};
}

}  // namespace

ProgramSource begin_source(const Problem& problem, const Parameters& parameters, std::string_view launch_parameter) {
  ProgramSource source;
  source.add({"common/elements.cl", "smm/stack.cl"});
  source.define("REAL_BITS", 8L * real_bytes(problem.type)).define("PARTS", parts_of(problem.type));
  if (problem.is_uniform()) {
    if (!problem.has_large_blocks())
      source.define("M", problem.shape.m).define("N", problem.shape.n).define("K", problem.shape.k);
    source.define("B_TRANSPOSED", problem.b_transposed ? 1 : 0);
  }
  for (const auto& [name, value] : parameters) {
    if (name != launch_parameter) source.define(macro_for(name), value);
  }
  return source;
}

Schedule gpu_schedule(const DeviceInfo& device, const Problem& problem, const Parameters& parameters, int tile_m,
                      int tile_n, int items_per_tile) {
  const int group = parameters.at("group");
  if (problem.is_uniform()) {
    // One wave of teams: the longer a team's share, the fewer runs of C are cut and added twice.
    const long team_items =
        long{items_per_tile} * ceil_div(problem.shape.m, tile_m) * ceil_div(problem.shape.n, tile_n);
    const auto teams =
        static_cast<int>(std::max(1L, long{device.compute_units} * parameters.at("resident") / team_items));
    return [=](Workload work) {
      const long used = std::min(work.size, teams);
      return StackGrid{grid_for(used * team_items, group), ((long{work.size} << 16U) + used - 1) / used};
    };
  }
  return [=](Workload work) {
    const auto wanted =
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(ceil_div(work.mean_area, tile_m * tile_n))));
    const int team = std::min(wanted, std::numeric_limits<int>::max() / work.size);
    return StackGrid{grid_for(long{work.size} * team * items_per_tile, group), team};
  };
}

}  // namespace xs::smm

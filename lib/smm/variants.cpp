#include "smm/variants.hpp"

#include <algorithm>
#include <bit>

namespace xs::smm {

Grid grid_for(long items, int group) {
  return {static_cast<std::size_t>((items + group - 1) / group), static_cast<std::size_t>(group)};
}

ProgramSource begin_source(const Problem& problem, const Parameters& parameters, std::string_view launch_parameter) {
  ProgramSource source;
  source.add({"common/elements.cl", "smm/stack.cl"});
  source.define("REAL_BITS", 8L * real_bytes(problem.type)).define("PARTS", parts_of(problem.type));
  if (problem.is_uniform()) {
    if (!problem.has_large_blocks())
      source.define("M", problem.shape.m).define("N", problem.shape.n).define("K", problem.shape.k);
    source.define("B_TRANSPOSED", problem.b_transposed ? 1 : 0);
  } else {
    source.add({"smm/mixed.cl"});
  }
  for (const auto& [name, value] : parameters) {
    if (name != launch_parameter) source.define(macro_for(name), value);
  }
  return source;
}

Schedule mixed_schedule(const DeviceInfo& device, const Parameters& parameters, Teams teams) {
  const int group = parameters.at("group");
  const int members = device.compute_units * parameters.at("resident") / teams.items_per_member;
  return [=](int size) {
    const int count = ceil_div(size, teams.entries);
    const long team = std::bit_floor(static_cast<unsigned>(std::max(teams.fewest_members, members / count)));
    return StackGrid{grid_for(count * team * teams.items_per_member, group), team};
  };
}

}  // namespace xs::smm

// CPUs: kernels/smm/cpu*.cl. A tile is tile_m vectors of `lanes` reals by tile_n columns, depth is the unrolling
// along K, `prefetch` counts entries ahead, and `workers` counts work-items per core.
#include <algorithm>
#include <bit>

#include "smm/variants.hpp"

namespace xs::smm {
namespace {

constexpr int kMaxVectors = 4;
constexpr int kMaxColumns = 16;

int vector_registers(const DeviceInfo& device) { return device.vector_bytes >= 64 ? 32 : 16; }

// A vector is no longer than a column, and never splits a complex number.
int most_lanes(const DeviceInfo& device, const Problem& problem) {
  const int parts = parts_of(problem.type);
  const int native = std::clamp(device.vector_bytes / real_bytes(problem.type), parts, 16);
  return static_cast<int>(
      std::bit_floor(static_cast<unsigned>(problem.is_uniform() ? std::min(native, problem.shape.m * parts) : native)));
}

Parameters uniform_defaults(const DeviceInfo& device, const Problem& problem) {
  const auto [m, n, k] = problem.shape;
  const int parts = parts_of(problem.type);
  const int registers = vector_registers(device);
  const int lanes = most_lanes(device, problem);
  const int tile_m = even_part(ceil_div(m * parts, lanes), registers == 32 ? kMaxVectors : 3);
  // The sum, a column of A and one value of B all stay in registers.
  const int tile_n = even_part(n, std::min(kMaxColumns, (registers - tile_m - 1) / (tile_m * parts)));
  const bool is_small = long{m + n} * k * static_cast<long>(size_of(problem.type)) <= 4096;
  return {{"lanes", lanes},
          {"tile_m", tile_m},
          {"tile_n", tile_n},
          {"depth", k <= 6 ? k : 2},
          {"prefetch", is_small ? 2 : 0}};
}

ParameterSpace space(const DeviceInfo& device, const Problem& problem) {
  ParameterSpace space = {{"tile_m", values_up_to(kMaxVectors)},
                          {"tile_n", values_up_to(problem.is_uniform() ? std::min(problem.shape.n, kMaxColumns) : 8)},
                          {"depth", values_up_to(6)},
                          {"workers", {1, 2, 4}}};
  for (int lanes = parts_of(problem.type); lanes <= most_lanes(device, problem); lanes *= 2)
    space["lanes"].push_back(lanes);
  if (problem.is_uniform()) space["prefetch"] = {0, 1, 2, 4};
  return space;
}

Parameters defaults(const DeviceInfo& device, const Problem& problem) {
  const int parts = parts_of(problem.type);
  // Short vectors for mixed stacks, since a block with fewer rows than lanes gets none at all.
  Parameters chosen = problem.is_uniform() ? uniform_defaults(device, problem)
                                           : Parameters{{"lanes", std::min(4 * parts, most_lanes(device, problem))},
                                                        {"tile_m", problem.kind == StackKind::mixed_small ? 2 : 3},
                                                        {"tile_n", 4 / parts},
                                                        {"depth", 1}};
  chosen["workers"] = 1;
  return chosen;
}

bool is_worth_tuning(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  const int tile_m = parameters.at("tile_m"), tile_n = parameters.at("tile_n"), lanes = parameters.at("lanes");
  const int parts = parts_of(problem.type);
  if (tile_m * tile_n * parts + tile_m >= vector_registers(device)) return false;
  if (!problem.is_uniform()) return true;
  const auto [m, n, k] = problem.shape;
  return 2 * lanes >= most_lanes(device, problem) && is_even_part(ceil_div(m * parts, lanes), tile_m) &&
         is_even_part(n, tile_n) && parameters.at("depth") <= k;
}

StackRecipe recipe(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  ProgramSource source = begin_source(problem, parameters, "workers");
  source.add({"smm/cpu_tile.cl", problem.is_uniform() ? "smm/cpu.cl" : "smm/cpu_mixed.cl"});
  const int workers = device.compute_units * parameters.at("workers");
  // PoCL runs kernels of one name in turn, and the general one must not wait for the check of a new shape.
  return {source,
          [=](int /*size*/) {
            return StackGrid{{static_cast<std::size_t>(workers), 1}, workers};
          },
          problem.is_uniform() ? "multiply" : "multiply_any"};
}

}  // namespace

constinit const Variant<Stacks> kCpuVariant{.name = "cpu",
                                            .support = for_cpus,
                                            .recipe = recipe,
                                            .space = space,
                                            .defaults = defaults,
                                            .is_worth_tuning = is_worth_tuning,
                                            .launch_parameter = "workers"};

}  // namespace xs::smm

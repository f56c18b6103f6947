// NVIDIA's FP64 tensor cores: kernels/smm/tensor*.cl. Tiles count 8x8 fragments, and depth counts slices of four.
#include <algorithm>
#include <cmath>

#include "smm/variants.hpp"

namespace xs::smm {
namespace {

constexpr int kWarp = 32;
constexpr int kFragment = 8;
constexpr int kSlice = 4;
// The largest that fit the registers of a work-item.
constexpr int kTallestTile = 6, kWidestTile = 4, kDeepest = 8;
constexpr int kRegisterFile = 65536;
// What is left of a thread's 128 when 512 share a multiprocessor.
constexpr int kMaxRegisters = 108;

struct WarpTile {
  int tile_m, tile_n, depth, parts;

  // Registers per thread for the sum and the slices in flight; addresses take some 25 more.
  [[nodiscard]] int registers() const { return parts * (4 * tile_m * tile_n + 2 * depth * (tile_m + tile_n)); }
  // Deeper code for a large tile gains a few percent at most, and takes a third longer to compile.
  [[nodiscard]] bool is_too_deep() const { return registers() > kMaxRegisters || (tile_m * tile_n >= 12 && depth > 3); }
};

WarpTile default_tile(const Problem& problem) {
  const int parts = parts_of(problem.type);
  if (problem.kind == StackKind::mixed_small) return {2, 2, 2, parts};
  if (problem.kind == StackKind::mixed_large) return {4, 4 / parts, 2 / parts, parts};

  // The tile with the fewest loads and matrix instructions for a whole block. An instruction covers two fragments, and
  // counts as 0.7 loads. 18 fragments take 72 registers, which leaves room for the operands.
  constexpr int kMaxFragments = 18;
  const int fragments_m = ceil_div(problem.shape.m, kFragment), fragments_n = ceil_div(problem.shape.n, kFragment);
  WarpTile best{1, 1, 1, parts};
  const auto work = [&](const WarpTile& t) {
    return 1.0 * ceil_div(fragments_m, t.tile_m) * ceil_div(fragments_n, t.tile_n) *
           (t.tile_m + t.tile_n + 0.7 * ceil_div(t.tile_m, 2) * t.tile_n);
  };
  for (int tile_m = 1; tile_m <= std::min(fragments_m, kTallestTile); ++tile_m) {
    for (int tile_n = 1; tile_n <= std::min({fragments_n, kWidestTile, kMaxFragments / parts / tile_m}); ++tile_n) {
      if (const WarpTile tile{tile_m, tile_n, 1, parts}; work(tile) < work(best)) best = tile;
    }
  }
  // The depth with the least padding along K and the fewest waits for loads, of which each counts as 0.6 slices.
  const int slices = ceil_div(problem.shape.k, kSlice);
  const auto time = [&](int depth) { return ceil_div(slices, depth) * (depth + 0.6); };
  for (WarpTile deeper = best; deeper.depth <= std::min(slices, kDeepest) && !deeper.is_too_deep(); ++deeper.depth) {
    if (time(deeper.depth) < time(best.depth)) best = deeper;
  }
  return best;
}

Support support(const DeviceInfo& device, const Problem& /*problem*/) {
  return device.nvidia_sm >= 80 ? Support{has_fp64_tensor_cores(device)}
                                : unsupported("it needs an NVIDIA GPU of sm_80 or later");
}

ParameterSpace space(const DeviceInfo& device, const Problem& problem) {
  const auto up_to = [&](int extent, int unit, int most, int most_if_mixed) {
    return values_up_to(problem.is_uniform() ? std::min(ceil_div(extent, unit), most) : most_if_mixed);
  };
  ParameterSpace space = {{"tile_m", up_to(problem.shape.m, kFragment, kTallestTile, 4)},
                          {"tile_n", up_to(problem.shape.n, kFragment, kWidestTile, 4)},
                          {"depth", up_to(problem.shape.k, kSlice, kDeepest, 4)},
                          {"group", {128, 256, 384, 512, 768, 1024}},
                          {"mma_rows", device.nvidia_sm >= 90 ? std::vector{8, 16} : std::vector{8}}};
  if (problem.is_uniform())
    space["resident"] = {256, 384, 512, 768, 1024, 1536, 2048};
  else
    space["resident"] = {1024, 2048, 4096, 8192, 16384};
  return space;
}

Parameters defaults(const DeviceInfo& device, const Problem& problem) {
  const WarpTile tile = default_tile(problem);
  Parameters chosen = {{"tile_m", tile.tile_m},
                       {"tile_n", tile.tile_n},
                       {"depth", tile.depth},
                       {"group", 128},
                       {"mma_rows", device.nvidia_sm >= 90 ? 16 : 8}};
  if (problem.is_uniform()) {
    // More warps hide more latency, but cut more runs of C, which costs more the larger the tile is. With the
    // addresses, 36 and 56 registers come to the 64 and 85 that each of 1024 and of 768 work-items can have.
    const int fragments = tile.tile_m * tile.tile_n * tile.parts;
    const int registers = tile.registers();
    const int resident = fragments == 1 && tile.depth <= 2                     ? 1536
                         : fragments <= 2 && registers <= 36                   ? 1024
                         : fragments <= 4 && registers <= 56 && tile.depth > 2 ? 768
                                                                               : 512;
    chosen["resident"] = resident;
    chosen["group"] = resident >= 1024 ? resident / 2 : resident;
  } else {
    chosen["resident"] = problem.kind == StackKind::mixed_small ? 8192 : 2048;
  }
  return chosen;
}

bool is_worth_tuning(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  const WarpTile tile{parameters.at("tile_m"), parameters.at("tile_n"), parameters.at("depth"), parts_of(problem.type)};
  const int group = parameters.at("group");
  if (device.nvidia_sm >= 90 && parameters.at("mma_rows") != 16) return false;
  if (tile.is_too_deep() || tile.registers() > kRegisterFile / group - 16) return false;
  if (!problem.is_uniform()) return group <= 256;
  const auto [m, n, k] = problem.shape;
  const int resident = parameters.at("resident");
  return is_even_part(ceil_div(m, kFragment), tile.tile_m) && is_even_part(ceil_div(n, kFragment), tile.tile_n) &&
         is_even_part(ceil_div(k, kSlice), tile.depth) && resident % group == 0 &&
         resident <= std::max(1024, 4 * group);
}

// Each team adds a whole block to C at least once, and a short stack would spend most of its time on that. It gets the
// number of teams at which those additions take as long as a team's products, spread over all multiprocessors.
Schedule schedule(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  const auto [m, n, k] = problem.shape;
  // On an H200, in microseconds: one warp's latency, and the whole device's rate of atomic additions.
  const double product_time = 0.15 + 0.1 * ceil_div(k, kSlice), addition_time = 5.4e-6 * m * n * parts_of(problem.type);
  const long team_warps =
      long{ceil_div(m, kFragment * parameters.at("tile_m"))} * ceil_div(n, kFragment * parameters.at("tile_n"));
  const int group = parameters.at("group");
  const long most_teams = std::max(1L, long{device.compute_units} * parameters.at("resident") / kWarp / team_warps);
  const long most_groups = ceil_div(most_teams * team_warps, group / kWarp);
  return [=](int size) {
    const long balanced = std::lround(std::sqrt(size * product_time / addition_time));
    const long teams = std::clamp(balanced, 1L, std::min<long>(size, most_teams));
    const long active = ceil_div(teams * team_warps, most_groups);
    const Grid grid = grid_for(ceil_div(teams * team_warps, active) * group, group);
    return StackGrid{grid, ceil_div(long{size} << 16U, teams) * 256 + active};
  };
}

StackRecipe recipe(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  ProgramSource source = begin_source(problem, parameters, "resident");
  source.add_atomics(device).add(
      {"smm/tensor_tile.cl", problem.is_uniform() ? "smm/tensor.cl" : "smm/tensor_mixed.cl"});
  // Eight warps at least, so that a rare large product does not keep one warp busy alone.
  if (!problem.is_uniform()) return {source, mixed_schedule(device, parameters, {kWarp, kWarp, 8})};
  return {source, schedule(device, problem, parameters)};
}

}  // namespace

constinit const Variant<Stacks> kTensorVariant{.name = "tensor",
                                               .support = support,
                                               .recipe = recipe,
                                               .space = space,
                                               .defaults = defaults,
                                               .is_worth_tuning = is_worth_tuning,
                                               .launch_parameter = "resident"};

}  // namespace xs::smm

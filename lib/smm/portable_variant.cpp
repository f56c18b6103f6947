// Any GPU: kernels/smm/portable*.cl. Tiles count a work-item's elements, and depth is the unrolling along K.
#include <algorithm>
#include <limits>
#include <utility>

#include "smm/variants.hpp"
#include "support/text.hpp"

namespace xs::smm {
namespace {

constexpr int kLongestSide = 8;
constexpr int kDeepest = 16;

std::vector<int> group_sizes(const DeviceInfo& device) {
  std::vector<int> sizes = {64, 128, 256, 512};
  std::erase_if(sizes, [&](int size) { return static_cast<std::size_t>(size) > device.largest_group; });
  return sizes;
}

// The tile with the fewest loads and multiply-adds for a whole block. Small blocks keep some twenty work-items,
// since a warp that spans many entries loads from many places.
std::pair<int, int> default_tile(const Problem& problem) {
  const auto [m, n, k] = problem.shape;
  const int largest_area = std::min(m * n >= 400 ? 36 : ceil_div(m * n, 18), 36 / parts_of(problem.type));
  std::pair best(1, 1);
  double lowest = std::numeric_limits<double>::infinity();
  for (int tile_m = 1; tile_m <= std::min(m, kLongestSide); ++tile_m) {
    for (int tile_n = 1; tile_n <= std::min({n, kLongestSide, largest_area / tile_m}); ++tile_n) {
      const double cost = 1.0 * ceil_div(m, tile_m) * ceil_div(n, tile_n) * (3 * (tile_m + tile_n) + tile_m * tile_n);
      if (cost < lowest) lowest = cost, best = {tile_m, tile_n};
    }
  }
  return best;
}

Parameters uniform_defaults(const DeviceInfo& device, const Problem& problem) {
  const auto [tile_m, tile_n] = default_tile(problem);
  const int k = problem.shape.k, area = tile_m * tile_n;
  const int resident = area <= 2 ? 2048 : area <= 10 ? 1024 : 512;
  // Intel counts each vector engine as a compute unit, about an eighth of the others'.
  const int scale = contains_ignoring_case(device.vendor, "intel") ? 8 : 1;
  return {{"tile_m", tile_m},
          {"tile_n", tile_n},
          {"depth", even_part(k, area <= 4    ? kDeepest
                                 : area <= 10 ? 5
                                              : 4)},
          {"resident", resident / scale}};
}

Support support(const DeviceInfo& device, const Problem& problem) {
  if (group_sizes(device).empty()) return unsupported("it needs work-groups of 64");
  if (is_double(problem.type) && !device.has_int64_atomics) return unsupported("it needs 64-bit atomics for FP64");
  return for_gpus(device, problem);
}

ParameterSpace space(const DeviceInfo& device, const Problem& problem) {
  const auto up_to = [&](int extent, int most) {
    return values_up_to(problem.is_uniform() ? std::min(extent, most) : 4);
  };
  ParameterSpace space = {{"tile_m", up_to(problem.shape.m, kLongestSide)},
                          {"tile_n", up_to(problem.shape.n, kLongestSide)},
                          {"depth", up_to(problem.shape.k, kDeepest)},
                          {"group", group_sizes(device)}};
  space["resident"] = {64, 128, 256, 512, 1024, 2048, 4096};
  return space;
}

Parameters defaults(const DeviceInfo& device, const Problem& problem) {
  const int side = problem.kind == StackKind::mixed_small ? 2 : 4;
  Parameters chosen = problem.is_uniform()
                          ? uniform_defaults(device, problem)
                          : Parameters{{"tile_m", side}, {"tile_n", side}, {"depth", 2}, {"resident", 2048}};
  chosen["group"] = std::min(128, group_sizes(device).back());
  return chosen;
}

bool is_worth_tuning(const DeviceInfo& /*device*/, const Problem& problem, const Parameters& parameters) {
  const int tile_m = parameters.at("tile_m"), tile_n = parameters.at("tile_n"), depth = parameters.at("depth");
  const int area = tile_m * tile_n * parts_of(problem.type);
  if (area > 40 || area * depth > 160) return false;
  if (!problem.is_uniform()) return true;
  const auto [m, n, k] = problem.shape;
  return is_even_part(m, tile_m) && is_even_part(n, tile_n) && is_even_part(k, depth) &&
         parameters.at("resident") >= parameters.at("group");
}

// One wave of teams: the longer a team's share, the fewer runs of C are cut and added twice.
Schedule schedule(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  const int group = parameters.at("group");
  const long team_items =
      long{ceil_div(problem.shape.m, parameters.at("tile_m"))} * ceil_div(problem.shape.n, parameters.at("tile_n"));
  const long most_teams = std::max(1L, long{device.compute_units} * parameters.at("resident") / team_items);
  return [=](int size) {
    const long teams = std::min<long>(size, most_teams);
    return StackGrid{grid_for(teams * team_items, group), ceil_div(long{size} << 16U, teams)};
  };
}

StackRecipe recipe(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  ProgramSource source = begin_source(problem, parameters, "resident");
  source.add_atomics(device).add(
      {"smm/portable_tile.cl", problem.is_uniform() ? "smm/portable.cl" : "smm/portable_mixed.cl"});
  if (!problem.is_uniform())
    return {source, mixed_schedule(device, parameters, {1, 1, problem.kind == StackKind::mixed_small ? 16 : 32})};
  return {source, schedule(device, problem, parameters)};
}

}  // namespace

constinit const Variant<Stacks> kPortableVariant{.name = "portable",
                                                 .support = support,
                                                 .recipe = recipe,
                                                 .space = space,
                                                 .defaults = defaults,
                                                 .is_worth_tuning = is_worth_tuning,
                                                 .launch_parameter = "resident"};

}  // namespace xs::smm

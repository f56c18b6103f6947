#include "grid/family.hpp"

namespace xs::grid {
namespace {

using Problem = Gaussians::Problem;

Support support_portable(const DeviceInfo& device, const Problem& /*problem*/) {
  if (!device.has_int64_atomics) return unsupported(formatted("{} has no 64-bit atomics", device.name));
  if (device.largest_group >= kLanes) return {.is_preferred = true};
  return unsupported(
      formatted("it needs work-groups of {}, but {} allows {}", kLanes, device.name, device.largest_group));
}

Support support_warp(const DeviceInfo& device, const Problem& /*problem*/) {
  return device.nvidia_sm >= 70 ? Support{.is_preferred = true} : unsupported("it needs an NVIDIA GPU from sm_70 on");
}

template <bool kUsesPtx>
Gaussians::Recipe recipe(const DeviceInfo& device, const Problem& problem, const Parameters& parameters) {
  const bool is_general = problem.rule == Rule::general;
  const int teams = kUsesPtx ? parameters.at("teams") : 1;
  ProgramSource source;
  source.add({"common/elements.cl"}).add_atomics(device);
  source.add({"grid/records.cl", "grid/polynomials.cl", "grid/moments.cl",
              is_general ? "grid/general.cl" : "grid/orthorhombic.cl", "grid/gather.cl", "grid/integrate.cl"});
  source.define("REAL_BITS", 64).define("PARTS", 1).define("IS_GENERAL", is_general).define("LANES", kLanes);
  source.define("TILE_X", kTile[0]).define("TILE_Y", kTile[1]).define("TILE_Z", kTile[2]);
  source.define("MAX_DEGREE", kMaxDegree + kMaxRaise).define("PER_ATOM", kPerAtom);
  source.define("USES_PTX", kUsesPtx).define("DEPTH", parameters.at("depth"));
  if (kUsesPtx) source.options += formatted(" -cl-nv-maxrregcount={}", parameters.at("registers"));
  return {source.define("POWERS", parameters.at("powers")).define("TEAMS", teams), teams, parameters.at("run")};
}

ParameterSpace portable_space(const DeviceInfo& /*device*/, const Problem& /*problem*/) {
  return {{"depth", {1, 2, 3}}, {"powers", {3, 4, 5}}, {"run", {1, 2, 4, 8}}};
}

ParameterSpace warp_space(const DeviceInfo& device, const Problem& problem) {
  ParameterSpace space = portable_space(device, problem);
  space["teams"] = {2, 4, 8};
  space["registers"] = {96, 128, 168};
  return space;
}

Parameters portable_defaults(const DeviceInfo& device, const Problem& /*problem*/) {
  return {{"depth", device.kind == DeviceKind::cpu ? 1 : 2}, {"powers", 4}, {"run", 1}};
}

Parameters warp_defaults(const DeviceInfo& /*device*/, const Problem& /*problem*/) {
  return {{"depth", 2}, {"powers", 4}, {"registers", 128}, {"run", 2}, {"teams", 4}};
}

}  // namespace

Variants<Gaussians> Gaussians::variants() {
  static constexpr Variant<Gaussians> kTable[] = {{.name = "warp",
                                                   .support = support_warp,
                                                   .recipe = recipe<true>,
                                                   .space = warp_space,
                                                   .defaults = warp_defaults,
                                                   .launch_parameter = "run"},
                                                  {.name = "portable",
                                                   .support = support_portable,
                                                   .recipe = recipe<false>,
                                                   .space = portable_space,
                                                   .defaults = portable_defaults,
                                                   .launch_parameter = "run"}};
  return kTable;
}

std::string Gaussians::describe(const Problem& problem) {
  return problem.rule == Rule::general ? "general" : "orthorhombic";
}

std::optional<Problem> Gaussians::parse(ElementType type, std::string_view text) {
  for (const Rule rule : kRules) {
    if (type == ElementType::real8 && text == describe({type, rule})) return Problem{type, rule};
  }
  return std::nullopt;
}

Gaussians::Plan::Plan(const Selected<Gaussians>& selected, const cl::Program& program)
    : problem(selected.problem),
      choice(selected.choice),
      teams(selected.recipe.teams),
      run(selected.recipe.run),
      expand(program, "expand", "grid expand"),
      gather(program, "gather", "grid gather"),
      integrate(program, "integrate", "grid integrate"),
      contract(program, "contract", "grid contract") {}

}  // namespace xs::grid

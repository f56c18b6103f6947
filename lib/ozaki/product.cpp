#include "ozaki/product.hpp"

#include "support/format.hpp"

namespace xs::ozaki {
namespace {

using Problem = Products::Problem;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

// See kernels/ozaki/product_wgmma.cl.
std::string uncomment_wgmma(std::string ptx) {
  replace_all(ptx, "//90a ", "");
  if (ptx.find(".target sm_90a") == std::string::npos) replace_all(ptx, ".target sm_90", ".target sm_90a");
  return ptx;
}

// `groups` must be as the kernel in the variant's file has them.
Products::Recipe recipe_of(const DeviceInfo& device, const Problem& problem, std::string_view variant,
                           Products::Groups groups) {
  ProgramSource source = common_source(device);
  std::vector<std::string> moduli;
  for (const int modulus : kModuli) moduli.push_back(std::to_string(modulus));
  source.text += formatted("#define MODULI {}\n", joined(moduli, ","));
  source.define("DIGIT_BYTES", problem.digit_bytes);
  return {source.add({"ozaki/product.cl", formatted("ozaki/product_{}.cl", variant)}), groups};
}

Support for_gpus_if(bool can_run, const DeviceInfo& device, const char* needed) {
  return can_run ? Support{device.kind != DeviceKind::cpu} : unsupported(formatted("it needs {}", needed));
}

}  // namespace

Variants<Products> Products::variants() {
  static constexpr Variant<Products> kTable[] = {
      {.name = "wgmma",
       .support = [](auto& device,
                     auto&) { return for_gpus_if(device.nvidia_sm == 90, device, "an NVIDIA GPU of sm_90"); },
       .recipe =
           [](auto& device, auto& problem, auto&) {
             Recipe recipe = recipe_of(device, problem, "wgmma", {.size = 288, .per_job = Groups::kPersistent});
             recipe.source.rewrite_binary = uncomment_wgmma;
             return recipe;
           }},
      {.name = "mma",
       .support = [](auto& device,
                     auto&) { return for_gpus_if(device.nvidia_sm >= 80, device, "an NVIDIA GPU of sm_80 or later"); },
       .recipe = [](auto& device, auto& problem,
                    auto&) { return recipe_of(device, problem, "mma", {.size = 256, .per_job = 1}); }},
      {.name = "xmx",
       .support =
           [](auto& device, auto&) {
             return for_gpus_if(device.has_intel_xmx && device.smallest_sub_group == 16, device,
                                "an Intel GPU with XMX whose smallest sub-group is 16");
           },
       .recipe =
           [](auto& device, auto& problem, auto&) {
             Recipe recipe = recipe_of(device, problem, "xmx", {.size = 128, .per_job = 4});
             recipe.source.options += " -cl-std=CL2.0 -Dcl_intel_subgroup_matrix_multiply_accumulate";
             return recipe;
           }},
      {.name = "portable",
       .support = [](auto& device,
                     auto&) { return for_gpus_if(device.largest_group >= 256, device, "work-groups of 256"); },
       .recipe = [](auto& device, auto& problem,
                    auto&) { return recipe_of(device, problem, "portable", {.size = 256, .per_job = 8}); }},
      {.name = "cpu", .support = for_cpus, .recipe = [](auto& device, auto& problem, auto&) {
         return recipe_of(device, problem, "cpu", {.size = 1, .per_job = 16});
       }}};
  return kTable;
}

ProgramSource common_source(const DeviceInfo& device) {
  ProgramSource source;
  source.add({"common/elements.cl", "ozaki/layout.cl"});
  // dp4a came with sm_61.
  return source.define("REAL_BITS", 64).define("PARTS", 1).define("HAS_DP4A", device.nvidia_sm >= 61 ? 1 : 0);
}

Products::Plan::Plan(const Selected<Products>& selected, const cl::Program& program)
    : problem(selected.problem),
      variant(selected.variant.name.data()),
      groups(selected.recipe.groups),
      kernel(program, "multiply", selected.recipe.source.label) {}

void Products::Plan::launch(Stream& stream, const ProductArrays& arrays, const Extents& extents, int planes,
                            Output output) {
  const auto jobs =
      static_cast<std::size_t>(planes * ceil_div(extents.rows, kTileRows) * ceil_div(extents.columns, kTileColumns));
  const auto units = static_cast<std::size_t>(stream.device().info().compute_units);
  const Grid grid{groups.per_job == Groups::kPersistent ? std::min(jobs, units) : jobs * groups.per_job, groups.size};
  const int steps = static_cast<int>(ceil_div(extents.depth, kUnit)) * problem.digit_bytes;
  kernel.launch(stream, grid, nullptr, Array(arrays.a, kPieceBytes), Array(arrays.b, kPieceBytes),
                Array(arrays.sums, sizeof(int)), static_cast<int>(extents.rows), static_cast<int>(extents.columns),
                steps, planes, static_cast<int>(output));
}

}  // namespace xs::ozaki

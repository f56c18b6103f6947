#include "ozaki/product.hpp"

#include <array>
#include <utility>

#include "support/format.hpp"

namespace xs::ozaki {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

// See kernels/ozaki/product_wgmma.cl.
std::string uncover_wgmma(std::string ptx) {
  replace_all(ptx, "//90a ", "");
  if (ptx.find(".target sm_90a") == std::string::npos) replace_all(ptx, ".target sm_90", ".target sm_90a");
  return ptx;
}

constexpr std::array<ProductVariant, 5> kVariants = {{
    {"wgmma", 288, 0, "an NVIDIA GPU of sm_90", [](const DeviceInfo& device) { return device.nvidia_sm == 90; }, false,
     "", uncover_wgmma},
    {"mma", 256, 1, "an NVIDIA GPU of sm_80 or later", [](const DeviceInfo& device) { return device.nvidia_sm >= 80; }},
    {"xmx", 128, 4, "an Intel GPU with XMX whose smallest sub-group is 16",
     [](const DeviceInfo& device) { return device.has_intel_xmx && device.smallest_sub_group == 16; }, false,
     " -cl-std=CL2.0 -Dcl_intel_subgroup_matrix_multiply_accumulate"},
    {"portable", 256, 8, "work-groups of 256", [](const DeviceInfo& device) { return device.largest_group >= 256; }},
    {"cpu", 1, 16, "any device", [](const DeviceInfo&) { return true; }, true},
}};

}  // namespace

std::span<const ProductVariant> product_variants() { return kVariants; }

const ProductVariant* find_product_variant(std::string_view name) {
  for (const ProductVariant& variant : kVariants) {
    if (variant.name == name) return &variant;
  }
  return nullptr;
}

std::string unsupported_variant_reason(std::string_view name, const DeviceInfo& device) {
  if (const ProductVariant* variant = find_product_variant(name))
    return variant->can_run(device) ? "" : formatted("it needs {}", variant->needs);
  std::string names;
  for (const ProductVariant& variant : kVariants) names += formatted("{}{}", names.empty() ? "" : ", ", variant.name);
  return "the variants are " + names;
}

ProgramSource common_source(const DeviceInfo& device, std::string label) {
  ProgramSource source;
  source.label = std::move(label);
  source.add({"common/elements.cl", "ozaki/layout.cl"});
  return source.define("REAL_BITS", 64).define("PARTS", 1).define("HAS_DP4A", device.nvidia_sm >= 61 ? 1 : 0);
}

ProgramSource product_source(const DeviceInfo& device, const ProductVariant& variant, int digit_bytes) {
  ProgramSource source =
      common_source(device, formatted("ozaki {} product ({})", digit_bytes == 1 ? "int8" : "bf16", variant.name));
  source.text += "#define MODULI ";
  for (const int modulus : kModuli) source.text += formatted("{},", modulus);
  source.text += '\n';
  source.rewrite_binary = variant.rewrite_binary;
  source.define("DIGIT_BYTES", digit_bytes).options += variant.options;
  return source.add({"ozaki/product.cl", formatted("ozaki/product_{}.cl", variant.name)});
}

Product::Product(Device& device, const ProductVariant& variant, int digit_bytes, const ProgramSource& source)
    : variant_(variant), digit_bytes_(digit_bytes) {
  const cl::Program program = device.programs().get(source, [&](const cl::Program& fresh) {
    kernel_.emplace(fresh, "multiply", source.label);
    return check_on_first_use(device, *this);
  });
  if (!kernel_) kernel_.emplace(program, "multiply", source.label);
}

void Product::launch(Stream& stream, const ProductArrays& arrays, const Extents& extents, int planes, Output output) {
  const auto jobs =
      static_cast<std::size_t>(planes * ceil_div(extents.rows, kTileRows) * ceil_div(extents.columns, kTileColumns));
  const auto units = static_cast<std::size_t>(stream.device().info().compute_units);
  const Grid grid{variant_.groups_per_job == 0 ? std::min(jobs, units) : jobs * variant_.groups_per_job,
                  variant_.group_size};
  kernel_->launch(stream, grid, nullptr, Array(arrays.a, 16), Array(arrays.b, 16), Array(arrays.sums, 4),
                  static_cast<int>(extents.rows), static_cast<int>(extents.columns),
                  static_cast<int>(ceil_div(extents.depth, kUnit)) * digit_bytes_, planes, static_cast<int>(output));
}

}  // namespace xs::ozaki

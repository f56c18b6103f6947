#include "support/stacks.hpp"

#include "runtime/memory/memory.hpp"
#include "select/candidates.hpp"

namespace xs::test {

smm::Operands DeviceBlocks::views() const {
  return {memory().view(a.data(), 0, "A"), memory().view(b.data(), 0, "B"), memory().view(c.data(), 0, "C")};
}

std::vector<std::string> runnable_variants() {
  std::vector<std::string> names;
  if (runtime().device_count() == 0) return {"cpu"};
  const DeviceInfo& info = runtime().inventory().devices[runtime().active_index()];
  for (const Variant<smm::Stacks>* variant : rank_variants<smm::Stacks>(info, {}, "")) {
    // The CPU variant is right on a GPU too, but too slow there to be worth the time.
    if (variant->name == "cpu" && info.kind != DeviceKind::cpu) continue;
    names.emplace_back(variant->name);
  }
  return names;
}

const Variant<smm::Stacks>& variant_named(const std::string& name) { return *find_variant<smm::Stacks>(name); }

smm::StackPlan plan_of(const Variant<smm::Stacks>& variant, const smm::Problem& problem, const Parameters& parameters) {
  return *build_plan<smm::Stacks>(
      device(), problem,
      Choice{std::string(variant.name), parameters.empty() ? variant.defaults(device().info(), problem) : parameters,
             "test"});
}

smm::Problem uniform_problem(const Blocks& blocks) {
  const Product& p = blocks.products.front();
  return {blocks.type, smm::StackKind::uniform, {p.m, p.n, p.k}, std::max(p.n, p.k) <= blocks.transposed_up_to};
}

Bytes run_uniform(smm::StackPlan& plan, const Blocks& blocks) {
  const DeviceBlocks arrays(blocks);
  const libxstream::DeviceArray<int> stack(blocks.offsets(0), arrays.stream);
  const smm::DeviceStack entries{memory().view(stack.data(), 0, "stack"), static_cast<int>(blocks.products.size()), 0};
  smm::multiply(arrays.queue(), plan, entries, arrays.views());
  return arrays.result();
}

Bytes run_mixed(smm::StackPlan& plan, const Blocks& blocks) {
  const DeviceBlocks arrays(blocks);
  const smm::MixedStack stack{.entries = &blocks.products.front().m,
                              .size = static_cast<int>(blocks.products.size()),
                              .transposed_up_to = blocks.transposed_up_to,
                              .alpha = std::complex<double>(blocks.alpha)};
  smm::multiply_mixed(arrays.queue(), plan, stack, arrays.views());
  return arrays.result();
}

Bytes run_uniform(const Variant<smm::Stacks>& variant, const Blocks& blocks) {
  smm::StackPlan plan = plan_of(variant, uniform_problem(blocks));
  return run_uniform(plan, blocks);
}

Bytes run_mixed(const Variant<smm::Stacks>& variant, const Blocks& blocks) {
  smm::StackPlan plan = plan_of(variant, smm::general_problem(blocks.type));
  return run_mixed(plan, blocks);
}

}  // namespace xs::test

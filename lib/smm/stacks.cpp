#include "smm/stacks.hpp"

#include <array>

#include "smm/variants.hpp"

namespace xs::smm {

Variants<Stacks> Stacks::variants() {
  static const std::array table = {kTensorVariant, kPortableVariant, kCpuVariant};
  return table;
}

StackPlan::StackPlan(const Selected<Stacks>& selected, const cl::Program& program)
    : problem_(selected.problem),
      choice_(selected.choice),
      schedule_(selected.recipe.schedule),
      takes_extents_(problem_.has_large_blocks()),
      kernel_(std::make_shared<Kernel>(program, selected.recipe.kernel, selected.recipe.source.label)),
      usage_(usage_of(selected.device.info(), problem_, choice_.variant)) {}

StackPlan StackPlan::for_check(DeviceInfo device) const {
  StackPlan small = *this;
  if (takes_extents_) small.problem_.shape = {131, 67, 37};  // several tiles of any size, each with a ragged end
  const Variant<Stacks>& variant = *find_variant<Stacks>(choice_.variant);
  Parameters parameters = choice_.parameters;
  parameters[std::string(variant.launch_parameter)] = 1;
  device.compute_units = 2;
  small.schedule_ = variant.recipe(device, small.problem_, parameters).schedule;
  return small;
}

void StackPlan::launch(Stream& stream, const DeviceStack& stack, const Operands& operands,
                       const MixedArguments& mixed) const {
  const std::size_t element = size_of(problem_.type);
  const StackGrid launch = schedule_(stack.size);
  const auto launch_with = [&](auto... more) {
    kernel_->launch(stream, launch.grid, nullptr, Array(stack.entries, sizeof(int)),
                    Array(operands.a, element, stack.base), Array(operands.b, element, stack.base),
                    Array(operands.c, element, stack.base), stack.size, launch.division, more...);
  };
  if (problem_.is_uniform())
    return takes_extents_ ? launch_with(problem_.shape.m, problem_.shape.n, problem_.shape.k) : launch_with();
  launch_with(mixed.shape.m, mixed.shape.n, mixed.shape.k, mixed.transposed_up_to,
              Real{mixed.alpha.real(), is_double(problem_.type)}, Real{mixed.alpha.imag(), is_double(problem_.type)});
}

Usage* usage_of(const DeviceInfo& device, const Problem& problem, std::string_view variant) {
  if (!is_profiling()) return nullptr;
  return profile().usage(
      {"smm", device.name, std::string(name_of(problem.type)), describe(problem), std::string(variant)});
}

}  // namespace xs::smm

template class xs::Selector<xs::smm::Stacks>;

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
      kernel_(std::make_shared<Kernel>(program, "multiply", selected.recipe.source.label)) {
  if (is_profiling()) {
    usage_ = profile().usage(
        {"smm", selected.device.info().name, std::string(name_of(problem_.type)), describe(problem_), choice_.variant});
  }
}

StackPlan StackPlan::for_check(const DeviceInfo& device) const {
  StackPlan small = *this;
  if (!takes_extents_) return small;
  small.problem_.shape = {131, 67, 37};  // several tiles of any size, each with a ragged end
  small.schedule_ = find_variant<Stacks>(choice_.variant)->recipe(device, small.problem_, choice_.parameters).schedule;
  return small;
}

void StackPlan::launch(Stream& stream, const BufferView& stack, int base, Workload work, const Operands& operands,
                       cl_event* event) const {
  const std::size_t element = size_of(problem_.type);
  const StackGrid launch = schedule_(work);
  const auto launch_with = [&](auto... extents) {
    kernel_->launch(stream, launch.grid, event, Array(stack, sizeof(int)), Array(operands.a, element, base),
                    Array(operands.b, element, base), Array(operands.c, element, base), work.size, launch.division,
                    extents...);
  };
  takes_extents_ ? launch_with(problem_.shape.m, problem_.shape.n, problem_.shape.k) : launch_with();
}

}  // namespace xs::smm

template class xs::Selector<xs::smm::Stacks>;

#include "smm/multiply_mixed.hpp"

#include "smm/arguments.hpp"
#include "smm/packed_stack.hpp"

namespace xs::smm {
namespace {

void launch(Stream& stream, const StackPlan& plan, const BufferView& entries, const MixedStack& stack,
            const Operands& operands, bool is_packed = false) {
  CountedCall counted(plan.usage());
  plan.launch(stream, {entries, stack.size, stack.base}, operands,
              {is_packed ? kPacked : Shape{}, stack.transposed_up_to, stack.alpha});
  if (plan.usage() != nullptr) counted.commit(work_of(stack, plan.problem().type));
}

template <class PlanFor>
void run(Stream& stream, ElementType type, const MixedStack& stack, const Operands& operands, const PlanFor& plan_for) {
  if (!has_products(stack)) return;
  const std::size_t element = size_of(type);
  check_array(stream, operands.a, element, 0, "A");
  check_array(stream, operands.b, element, 0, "B");
  check_array(stream, operands.c, element, 0, "C");
  stream.throw_if_failed();
  if (stack.on_device) {
    check_array(stream, *stack.on_device, sizeof(int), long{kMixedEntryLength} * stack.size, "the stack");
    if (stack.alpha != 0.0) launch(stream, *plan_for(Shape{}), *stack.on_device, stack, operands);
    return;
  }
  const auto length = [&](const BufferView& array) { return static_cast<long>(array.size / element); };
  const auto lock = stream.staging().lock();
  const auto bytes = [&](std::size_t ints) { return static_cast<std::size_t>(stack.size) * ints * sizeof(int); };
  const Lengths lengths{length(operands.a), length(operands.b), length(operands.c)};
  auto* copy = static_cast<int*>(stream.staging().prepare(bytes(kMixedEntryLength)));
  const std::optional<Shape> largest_packed = pack_checked(stack, lengths, copy);
  const bool is_packed = largest_packed.has_value();
  const Shape largest = is_packed ? *largest_packed : copy_checked(stack, lengths, copy);
  if (stack.alpha == 0.0) return;
  const auto plan = plan_for(largest);
  const BufferView entries = stream.staging().upload(bytes(is_packed ? kPackedEntryLength : kMixedEntryLength));
  launch(stream, *plan, entries, stack, operands, is_packed);
}

}  // namespace

void multiply_mixed(Stream& stream, ElementType type, const MixedStack& stack, const Operands& operands) {
  run(stream, type, stack, operands, [&](const Shape& largest) {
    auto& selector = stream.device().state<Selector<Stacks>>();
    const Problem general = general_problem(type);
    const StackKind kind = size_class(largest.m, largest.n);
    const auto own =
        kind != general.kind ? selector.get_if_built({type, kind}, work_for(largest, stack.size)) : nullptr;
    return own ? own : selector.get(general);
  });
}

void multiply_mixed(Stream& stream, const StackPlan& plan, const MixedStack& stack, const Operands& operands) {
  run(stream, plan.problem().type, stack, operands, [&](const Shape& /*largest*/) { return &plan; });
}

}  // namespace xs::smm

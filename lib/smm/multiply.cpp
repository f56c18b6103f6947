#include "smm/multiply.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "smm/arguments.hpp"

namespace xs::smm {
namespace {

// Counting the runs of C waits for the device, so only calls 1, 4, 16, ... and every 1024th do.
bool may_wait_for(const Usage* usage) {
  constexpr std::uint64_t kInterval = 1024;
  if (usage == nullptr || UnprofiledScope::is_active()) return false;
  const std::uint64_t call = usage->calls + 1;
  return (std::has_single_bit(call) && std::countr_zero(call) % 2 == 0) || call % kInterval == 0;
}

double count_c_runs(Stream& stream, const DeviceStack& stack) {
  const Span span(Activity::wait, "profile");
  const UnprofiledScope unprofiled;
  std::vector<int> offsets(3 * static_cast<std::size_t>(stack.size));
  download(stream, stack.entries, offsets.data(), offsets.size() * sizeof(int));
  int runs = 1;
  for (std::size_t c = 5; c < offsets.size(); c += 3) runs += offsets[c] != offsets[c - 3] ? 1 : 0;
  return runs;
}

void check_arrays(const Stream& stream, const Problem& problem, const DeviceStack& stack, const Operands& operands) {
  const auto [m, n, k] = problem.shape;
  check_array(stream, stack.entries, sizeof(int), 3L * stack.size, "the stack");
  check_array(stream, operands.a, size_of(problem.type), long{m} * k, "A");
  check_array(stream, operands.b, size_of(problem.type), long{k} * n, "B");
  check_array(stream, operands.c, size_of(problem.type), long{m} * n, "C");
}

void launch(Stream& stream, const StackPlan& plan, const Problem& problem, const DeviceStack& stack,
            const Operands& operands) {
  const ElementType type = problem.type;
  const auto [m, n, k] = problem.shape;
  Usage* usage = plan.problem().is_uniform() ? plan.usage() : usage_of(stream.device().info(), problem, "general");
  const double c_runs = may_wait_for(usage) && !stream.has_external_dependencies() ? count_c_runs(stream, stack) : 0;
  CountedCall counted(usage);
  plan.launch(stream, stack, operands, {problem.shape, problem.b_transposed ? kLargestExtent : 0});
  const double size = stack.size;
  counted.commit({.flops = flops_per_multiply_add(type) * size * m * n * k,
                  .bytes = size * static_cast<double>(size_of(type)) * (1.0 * m * k + 1.0 * k * n + 1.0 * m * n),
                  .entries = size,
                  .c_runs = c_runs});
}

}  // namespace

void multiply(Stream& stream, const Problem& problem, const DeviceStack& stack, const Operands& operands) {
  check_arrays(stream, problem, stack, operands);
  stream.throw_if_failed();  // a forked child must not wait for a build that only its parent is running
  auto& selector = stream.device().state<Selector<Stacks>>();
  const auto own = selector.get_if_built(problem, work_for(problem.shape, stack.size));
  launch(stream, own ? *own : *selector.get(general_problem(problem.type)), problem, stack, operands);
}

void multiply(Stream& stream, const StackPlan& plan, const DeviceStack& stack, const Operands& operands) {
  check_arrays(stream, plan.problem(), stack, operands);
  launch(stream, plan, plan.problem(), stack, operands);
}

}  // namespace xs::smm

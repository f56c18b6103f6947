#include "smm/plan.hpp"

#include <utility>

#include "runtime/error.hpp"
#include "runtime/log.hpp"
#include "runtime/settings.hpp"
#include "smm/candidates.hpp"
#include "smm/first_use_check.hpp"

namespace xs::smm {

Plan::Plan(Device& device, const Problem& problem, const StackVariant& variant, Choice choice)
    : problem_(problem), choice_(std::move(choice)) {
  Recipe recipe = variant.recipe(device.info(), problem, choice_.parameters);
  schedule_ = std::move(recipe.schedule);
  recipe.source.label = formatted("smm {} {} ({})", name_of(problem.type), describe(problem), variant.name());
  const auto adopt = [&](const cl::Program& program) {
    kernel_ = std::make_unique<Kernel>(program, "multiply", recipe.source.label);
  };
  const cl::Program program = device.programs().get(recipe.source, [&](const cl::Program& fresh) {
    adopt(fresh);
    return check_on_first_use(device, *this);
  });
  if (!kernel_) adopt(program);
  if (is_profiling()) {
    usage_ = profile().usage(
        {"smm", device.info().name, std::string(name_of(problem.type)), describe(problem), choice_.variant});
  }
}

void Plan::launch(Stream& stream, const BufferView& stack, int base, Workload work, const Operands& operands,
                  cl_event* event) {
  const std::size_t element = size_of(problem_.type);
  const Launch launch = schedule_(work);
  kernel_->launch(stream, launch.grid, event, Array(stack, sizeof(int)), Array(operands.a, element, base),
                  Array(operands.b, element, base), Array(operands.c, element, base), work.size, launch.division);
}

std::string forcing_obstacle(StackVariants variants, std::string_view name, const DeviceInfo& device,
                             const Problem& problem) {
  std::string names;
  for (const StackVariant* variant : variants) {
    if (variant->name() == name) return variant->obstacle(device, problem);
    names += formatted("{}{}", names.empty() ? "" : ", ", variant->name());
  }
  return "the variants are " + names;
}

Planner::Planner(Device& device) : Planner(device, stack_variants(), settings().variant) {
  warn_of_unknown_problems(kFamily, problem_fault);
}

Planner::Planner(Device& device, StackVariants variants, std::string forced)
    : device_(device), variants_(variants), forced_(std::move(forced)) {}

Planner::Slot& Planner::slot_for(const Problem& problem) {
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = slots_.find(problem); found != slots_.end()) return found->second;
  }
  const std::lock_guard lock(mutex_);
  return slots_[problem];
}

Plan& Planner::plan(const Problem& problem) {
  Slot& slot = slot_for(problem);
  if (Plan* ready = slot.ready.load(std::memory_order_acquire)) return *ready;
  const std::lock_guard lock(slot.mutex);
  if (slot.refusal) std::rethrow_exception(slot.refusal);
  try {
    if (!slot.plan) slot.plan = build(problem);
  } catch (const Error& error) {
    if (error.status() == Status::build || error.status() == Status::unsupported)
      slot.refusal = std::current_exception();
    throw;
  }
  slot.ready = slot.plan.get();
  return *slot.plan;
}

std::unique_ptr<Plan> Planner::build(const Problem& problem) {
  const DeviceInfo& info = device_.info();
  require_type(info, problem.type);
  if (const std::string obstacle = forcing_obstacle(variants_, forced_, info, problem);
      !forced_.empty() && !obstacle.empty()) {
    warn_once(formatted("LIBXSTREAM_VARIANT={} is ignored: {}", forced_, obstacle));
  }
  return build_first(candidates_for(variants_, info, problem, forced_), info,
                     formatted("smm {} {}", name_of(problem.type), describe(problem)), [&](const Candidate& candidate) {
                       return std::make_unique<Plan>(device_, problem, *candidate.variant, candidate.choice);
                     });
}

}  // namespace xs::smm

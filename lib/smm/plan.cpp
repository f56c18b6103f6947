#include "smm/plan.hpp"

#include <utility>

#include "runtime/error.hpp"
#include "runtime/settings.hpp"
#include "smm/candidates.hpp"
#include "smm/first_use_check.hpp"
#include "support/log.hpp"

namespace xs::smm {

Plan::Plan(Device& device, const Problem& problem, const StackVariant& variant, Choice choice)
    : problem_(problem), choice_(std::move(choice)) {
  Recipe recipe = variant.recipe(device.info(), problem, choice_.parameters);
  schedule_ = std::move(recipe.schedule);
  recipe.source.label = formatted("smm {} {} ({})", name_of(problem.type), describe(problem), variant.name());
  takes_extents_ = problem.has_large_blocks();
  const auto adopt = [&](const cl::Program& program) {
    kernel_ = std::make_shared<Kernel>(program, "multiply", recipe.source.label);
  };
  const cl::Program program = device.programs().get(recipe.source, [&](const cl::Program& fresh) {
    adopt(fresh);
    if (!takes_extents_) return check_on_first_use(device, *this);
    Plan small = *this;
    small.problem_.shape = {131, 67, 37};  // several tiles of any size, each with a ragged end
    small.schedule_ = variant.recipe(device.info(), small.problem_, choice_.parameters).schedule;
    return check_on_first_use(device, small);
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
  const auto launch_with = [&](auto... extents) {
    kernel_->launch(stream, launch.grid, event, Array(stack, sizeof(int)), Array(operands.a, element, base),
                    Array(operands.b, element, base), Array(operands.c, element, base), work.size, launch.division,
                    extents...);
  };
  takes_extents_ ? launch_with(problem_.shape.m, problem_.shape.n, problem_.shape.k) : launch_with();
}

std::string unsupported_variant_reason(StackVariants variants, std::string_view name, const DeviceInfo& device,
                                       const Problem& problem) {
  std::string names;
  for (const StackVariant* variant : variants) {
    if (variant->name() == name) return variant->unsupported_reason(device, problem);
    names += formatted("{}{}", names.empty() ? "" : ", ", variant->name());
  }
  return "the variants are " + names;
}

Planner::Planner(Device& device) : Planner(device, stack_variants(), settings().variant) {
  warn_of_unknown_problems(kFamily, validate_problem);
}

Planner::Planner(Device& device, StackVariants variants, std::string forced)
    : device_(device), variants_(variants), forced_(std::move(forced)), plans_(device.info().max_programs) {}

std::shared_ptr<Plan> Planner::plan(const Problem& problem) {
  return plans_.get(problem, [&] { return build(problem); });
}

std::unique_ptr<Plan> Planner::build(const Problem& problem) {
  const DeviceInfo& info = device_.info();
  require_type(info, problem.type);
  if (const std::string unsupported_reason = unsupported_variant_reason(variants_, forced_, info, problem);
      !forced_.empty() && !unsupported_reason.empty()) {
    warn_once(formatted("LIBXSTREAM_VARIANT={} is ignored: {}", forced_, unsupported_reason));
  }
  return build_first(candidates_for(variants_, info, problem, forced_), info,
                     formatted("smm {} {}", name_of(problem.type), describe(problem)), [&](const Candidate& candidate) {
                       return std::make_unique<Plan>(device_, problem, *candidate.variant, candidate.choice);
                     });
}

}  // namespace xs::smm

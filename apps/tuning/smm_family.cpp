#include <algorithm>
#include <map>
#include <optional>

#include "cases/stack_case.hpp"
#include "cases/stack_measurement.hpp"
#include "cases/timing.hpp"
#include "cli/tool.hpp"
#include "smm/stacks.hpp"
#include "support/usage_error.hpp"
#include "tuning/family.hpp"

namespace xs::apps {
namespace {

smm::Problem problem_of(const Target& target) {
  const auto type = parse_type(target.type);
  const auto problem = type && target.family == std::string(smm::Stacks::kName)
                           ? smm::parse_problem(*type, target.problem)
                           : std::nullopt;
  if (!problem) refuse("there is nothing to tune for {} {}", target.family, target.name());
  return *problem;
}

const Variant<smm::Stacks>& variant_of(const DeviceInfo& device, const Target& target) {
  const smm::Problem problem = problem_of(target);
  require_usable(device, problem.type);
  return *rank_variants<smm::Stacks>(device, problem, target.forced_variant).at(0);
}

Description describe_stacks(const DeviceInfo& device, const Target& target) {
  constexpr std::size_t kNeighbours = 3;
  const smm::Problem problem = problem_of(target);
  const Variant<smm::Stacks>& variant = variant_of(device, target);
  Description description{
      std::string(variant.name),
      variant.space(device, problem),
      std::string(variant.launch_parameter),
      [&variant, &device, problem](const Parameters& p) { return variant.is_worth_tuning(device, problem, p); },
      variant.defaults(device, problem),
      candidates_for<smm::Stacks>(device, problem, variant.name).front().parameters};
  for (const smm::Neighbour& neighbour : smm::tuned_neighbours(variant, device, problem)) {
    if (description.neighbours.size() < kNeighbours) description.neighbours.push_back(neighbour.choice.parameters);
  }
  return description;
}

Stack stack_for(const DeviceInfo& device, const Target& target, const smm::Problem& problem) {
  // Enough for a few milliseconds: longer calls would only mean fewer trials.
  const double most_multiply_adds = device.kind == DeviceKind::cpu ? 5e7 : 2e9;
  const smm::Shape shape = problem.is_uniform() ? problem.shape : smm::Shape{20, 20, 13};
  const double affordable = std::max(16.0, most_multiply_adds / (1.0 * shape.m * shape.n * shape.k));
  const int wanted = target.size > 0 ? target.size : usual_stack_size(shape);
  const auto size = static_cast<int>(std::min(static_cast<double>(wanted), affordable));
  if (problem.is_uniform())
    return target.stack_file.empty() ? realistic_stack(shape, size, target.c_run_length)
                                     : read_stack(target.stack_file);

  const bool wants_small = problem.kind == smm::StackKind::mixed_small;
  const std::vector<int> sizes = wants_small ? std::vector{4, 5, 9, 13} : std::vector{4, 5, 9, 13, 22, 26};
  Stack stack = target.stack_file.empty() ? mixed_stack(sizes, std::max(200, wants_small ? size : 2 * size))
                                          : read_stack(target.stack_file);
  std::erase_if(stack.products, [&](const Product& p) { return smm::size_class(p.m, p.n) != problem.kind; });
  return stack;
}

class StackTestbed final : public Testbed {
 public:
  StackTestbed(Device& device, Target target)
      : device_(device),
        target_(std::move(target)),
        problem_(problem_of(target_)),
        variant_(variant_of(device.info(), target_)),
        stream_(device, "tuning") {}

  void compile(const Parameters& parameters) override {
    ProgramSource source = variant_.recipe(device_.info(), problem_, parameters).source;
    source.label = "the candidate";
    device_.programs().get(source);
  }

  Load prepare() override {
    case_ =
        std::make_unique<StackCase>(*stream_, problem_.type, stack_for(device_.info(), target_, problem_), problem_);
    return {static_cast<long>(case_->stack().products.size()), case_->flops(), case_->distinct_bytes()};
  }

  Check check(const Parameters& parameters) override {
    const double error = case_->error_on_device(plans_for(parameters));
    return {error, error <= case_->tolerance()};
  }

  double time(const Parameters& parameters, int calls) override {
    const Plans plans = plans_for(parameters);
    return time_round(
        *stream_, [&] { case_->multiply(plans); }, calls);
  }

 private:
  // A mixed stack here has one size class only, so the one plan stands for both.
  Plans plans_for(const Parameters& parameters) {
    const Choice choice{std::string(variant_.name), parameters, "trial"};
    std::shared_ptr<smm::StackPlan>& plan = plans_[parameters];
    if (!plan) plan = build_plan<smm::Stacks>(device_, problem_, choice);
    return {plan, plan};
  }

  Device& device_;
  Target target_;
  smm::Problem problem_;
  const Variant<smm::Stacks>& variant_;
  ScopedStream stream_;
  std::unique_ptr<StackCase> case_;
  std::map<Parameters, std::shared_ptr<smm::StackPlan>> plans_;
};

}  // namespace

Family smm_family() {
  return {describe_stacks,
          [](Device& device, const Target& target) { return std::make_unique<StackTestbed>(device, target); }};
}

void check_target(const DeviceInfo& device, const Target& target) {
  // Smaller blocks come in stacks far below any limit.
  constexpr int kLargeExtent = 200;
  if (target.family != std::string(smm::Stacks::kName)) return;
  const smm::Problem problem = problem_of(target);
  if (target.stack_file.empty() && std::max({problem.shape.m, problem.shape.n, problem.shape.k}) < kLargeExtent) return;
  check_array(device, problem.type, stack_for(device, target, problem).longest_array());
}

}  // namespace xs::apps

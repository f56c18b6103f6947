// Makes the registry's entry for a family F of the library (select/variant.hpp) and its Case C, which has:
//
//   self_tests(stream, type)               small cases that together run all of the family's kernels
//   kTypes                                 optional: the element types, if not all four
//   validate_entry(entry)                  optional: for stored entries that are not parameters of F
//
// and, if F takes tuned parameters:
//
//   for_tuning(stream, problem, target)    the case on which the candidates are checked and timed
//   kSubject, kUsualProblems               optional: they give the command `xstune FAMILY`
//   neighbours, check_target, as_launched  optional: as in stack_case.hpp and gemm_case.hpp
#pragma once

#include "cases/registry.hpp"
#include "cli/tool.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {

template <class F>
typename F::Problem any_problem_in([[maybe_unused]] ElementType type) {
  typename F::Problem problem{};
  if constexpr (requires { problem.type; }) problem.type = type;
  return problem;
}

template <class F>
typename F::Problem problem_to_tune(const Target& target) {
  const ParameterEntry entry{"", target.family, target.type, target.problem, "", {}};
  const auto problem = problem_of<F>(entry);
  if (!problem) throw UsageError(validate_problem<F>(entry));
  return *problem;
}

template <class F, class C>
SearchSpace search_space_for(const DeviceInfo& device, const Target& target) {
  const auto problem = problem_to_tune<F>(target);
  require_usable(device, problem.type);
  const Variant<F>& variant = *rank_variants<F>(device, problem, target.forced_variant).at(0);
  SearchSpace found{std::string(variant.name),
                    variant.space(device, problem),
                    std::string(variant.launch_parameter),
                    [&variant, &device, problem](const auto& p) { return variant.is_worth_tuning(device, problem, p); },
                    variant.defaults(device, problem),
                    candidates_for<F>(device, problem, variant.name).front().parameters};
  if constexpr (requires { C::neighbours; }) found.neighbours = C::neighbours(variant, device, problem);
  return found;
}

template <class F, class C>
Tuning make_tuning() {
  Tuning tuning{.search_space = search_space_for<F, C>};
  if constexpr (requires { C::kUsualProblems; }) {
    tuning.subject = C::kSubject;
    tuning.usual_problems.assign(C::kUsualProblems.begin(), C::kUsualProblems.end());
  }
  tuning.choose = [](const DeviceInfo& device, const Target& target, const std::vector<ParameterSource>& sources) {
    return candidates_for<F>(device, problem_to_tune<F>(target), target.forced_variant, &sources).at(0);
  };
  tuning.check_target = []([[maybe_unused]] const DeviceInfo& device, const Target& target) {
    [[maybe_unused]] const auto problem = problem_to_tune<F>(target);
    if constexpr (requires { C::check_target; }) C::check_target(device, problem, target);
  };
  tuning.compile = [](Device& device, const Target& target, const Choice& choice) {
    auto problem = problem_to_tune<F>(target);
    if constexpr (requires { C::as_launched; }) problem = C::as_launched(problem);
    device.programs().get(select<F>(device, problem, choice).recipe.source);
  };
  tuning.make_case = [](Stream& stream, const Target& target) -> std::unique_ptr<Case> {
    return C::for_tuning(stream, problem_to_tune<F>(target), target);
  };
  return tuning;
}

template <class F, class C>
Family make_family() {
  const auto reason = [](const std::string& variant, const DeviceInfo& device, ElementType type) {
    const std::string found = unsupported_reason<F>(variant, device, any_problem_in<F>(type));
    return found.empty() ? unsupported_type_reason(device, type) : found;
  };
  const auto ranked = [](const DeviceInfo& device, ElementType type) {
    std::vector<std::string> names;
    for (const auto* variant : rank_variants<F>(device, any_problem_in<F>(type), settings().variant))
      names.emplace_back(variant->name);
    return names;
  };
  Family family{std::string(F::kName), variant_names<F>(), {kElementTypes.begin(), kElementTypes.end()}, reason, ranked,
                C::self_tests};
  if constexpr (requires { C::kTypes; }) family.types.assign(C::kTypes.begin(), C::kTypes.end());
  if constexpr (Tunable<F>) family.validate_entry = [](const auto& entry) { return xs::validate_entry<F>(entry); };
  if constexpr (requires { C::validate_entry; }) family.validate_entry = C::validate_entry;
  if constexpr (Tunable<F>) family.tuning = make_tuning<F, C>();
  return family;
}

}  // namespace xs::apps

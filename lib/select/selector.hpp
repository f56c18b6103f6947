// Ranks, builds, checks, falls back and caches, for every kernel family. variant.hpp says what a family is.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runtime/device/device.hpp"
#include "runtime/program/build_once.hpp"
#include "runtime/settings.hpp"
#include "select/candidates.hpp"
#include "select/demand.hpp"
#include "select/known_names.hpp"

namespace xs {

struct Preference {
  std::string variant = settings().variant;  // is tried first, in a family that has it
  bool is_exclusive = false;                 // and no other may take over from it
  std::optional<Parameters> parameters{};    // in place of all others, for an exclusive variant

  static Preference only(std::string variant, std::optional<Parameters> parameters = {}) {
    return {std::move(variant), true, std::move(parameters)};
  }
};

// Runs a family's check on a stream of its own, outside the profile.
std::string run_first_use_check(Device& device, const std::string& label,
                                const std::function<std::string(Stream&)>& check);

// Calls `build` for one candidate after the other, until it does not fail for a reason that lies with the candidate.
void build_first(const std::vector<Choice>& candidates, const DeviceInfo& device, const std::string& name,
                 const std::function<void(const Choice&)>& build);

// "smm d 23x23x23"
template <class F>
std::string full_name(const typename F::Problem& problem) {
  std::vector<std::string> words = {std::string(F::kName)};
  if constexpr (requires { problem.type; }) words.emplace_back(name_of(problem.type));
  words.push_back(F::describe(problem));
  return std::string(trimmed(joined(words, " ")));
}

template <class F>
Selected<F> select(Device& device, const typename F::Problem& problem, const Choice& choice) {
  const Variant<F>& variant = *find_variant<F>(choice.variant);
  Selected<F> selected{device, problem, variant, choice, variant.recipe(device.info(), problem, choice.parameters)};
  selected.recipe.source.label = formatted("{} ({})", full_name<F>(problem), variant.name);
  return selected;
}

// This one choice, checked. Throws Status::build if it does not compile or is wrong, and Status::driver if its check
// does not run.
template <class F>
std::shared_ptr<typename F::Plan> build_plan(Device& device, const typename F::Problem& problem, const Choice& choice) {
  const Selected<F> selected = select<F>(device, problem, choice);
  const ProgramSource& source = selected.recipe.source;
  std::shared_ptr<typename F::Plan> plan;
  const cl::Program program = device.programs().get(source, [&](const cl::Program& fresh) {
    return run_first_use_check(device, source.label, [&](Stream& stream) {
      plan = std::make_shared<typename F::Plan>(selected, fresh);
      return F::check(stream, *plan);
    });
  });
  return plan ? plan : std::make_shared<typename F::Plan>(selected, program);
}

// One family's plans on one device. The library's own is device.state<Selector<F>>().
template <class F>
class Selector {
 public:
  explicit Selector(Device& device, Preference preference = {})
      : device_(device), preference_(std::move(preference)), plans_(device.info().max_programs), demands_(kMaxDemands) {
    static_cast<void>(&registration_);  // a use, without which it would not be made
    if constexpr (Tunable<F>) warn_of_unknown_problems(F::kName, validate_problem<F>);
  }

  // Built on first use. When a candidate fails, the next takes over with a warning.
  std::shared_ptr<typename F::Plan> get(const typename F::Problem& problem) {
    return plans_.get(problem, [&] {
      const Span span(Activity::select, F::kName);
      if constexpr (requires { problem.type; }) require_type(device_.info(), problem.type);
      std::shared_ptr<typename F::Plan> plan;
      build_first(candidates(problem), device_.info(), full_name<F>(problem),
                  [&](const Choice& choice) { plan = build_plan<F>(device_, problem, choice); });
      return plan;
    });
  }

  // For a caller that has a general kernel to fall back on, and a selector that is never destroyed. Null until the plan
  // has been built in the background, which starts once these calls have had enough `work`.
  std::shared_ptr<typename F::Plan> get_if_built(const typename F::Problem& problem, double work) {
    if (!settings().compiles_in_background) return get(problem);
    if (auto plan = plans_.find(problem)) return plan;
    const auto make = [this] { return std::make_shared<Demand>(device_.info().kind == DeviceKind::cpu); };
    demands_.get(problem, make)->add(work, [this, problem] { get(problem); });
    return nullptr;
  }

 private:
  static constexpr std::size_t kMaxDemands = 4096;

  [[nodiscard]] std::vector<Choice> candidates(const typename F::Problem& problem) const {
    const std::string& forced = preference_.variant;
    if (find_variant<F>(forced) == nullptr) {
      warn_if_no_family_has(forced);
      return candidates_for<F>(device_.info(), problem, "");
    }
    if (const std::string reason = unsupported_reason<F>(forced, device_.info(), problem); !reason.empty()) {
      if (preference_.is_exclusive) fail(Status::unsupported, "variant '{}' cannot run: {}", forced, reason);
      warn_once(formatted("the variant '{}' is ignored for {}: {}", forced, F::kName, reason));
    }
    if (preference_.parameters) return {{forced, *preference_.parameters, "trial"}};
    std::vector<Choice> choices = candidates_for<F>(device_.info(), problem, forced);
    if (preference_.is_exclusive) std::erase_if(choices, [&](const Choice& one) { return one.variant != forced; });
    return choices;
  }

  struct Registration {
    Registration() { make_known(Tunable<F> ? F::kName : "", variant_names<F>()); }
  };
  static inline const Registration registration_;

  Device& device_;
  Preference preference_;
  BuildOnce<typename F::Problem, typename F::Plan> plans_;
  BuildOnce<typename F::Problem, Demand> demands_;
};

}  // namespace xs

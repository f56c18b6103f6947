// The order in which a problem's variants and parameters are tried.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "select/parameter_sources.hpp"
#include "select/variant.hpp"
#include "support/format.hpp"
#include "support/log.hpp"

namespace xs {

template <Tunable F>
std::optional<typename F::Problem> problem_of(const ParameterEntry& entry) {
  const std::optional<ElementType> type = parse_type(entry.type);
  return type ? F::parse(*type, entry.problem) : std::nullopt;
}

// Why the entry names no type and problem; empty if it does.
template <Tunable F>
std::string validate_problem(const ParameterEntry& entry) {
  return problem_of<F>(entry) ? ""
                              : formatted("'{} {}' is no type and {}", entry.type, entry.problem, F::kProblemExample);
}

// Why the device cannot use the entry; empty if it can.
template <Tunable F>
std::string validate_entry(const ParameterEntry& entry, const DeviceInfo& device = reference_device()) {
  const std::optional<typename F::Problem> problem = problem_of<F>(entry);
  if (!problem) return validate_problem<F>(entry);
  const Variant<F>* variant = find_variant<F>(entry.variant);
  if (variant == nullptr) return formatted("there is no variant '{}'", entry.variant);
  if (Support support = variant->support(device, *problem); !support.unsupported_reason.empty())
    return std::move(support.unsupported_reason);
  return violation(variant->space(device, *problem), completed(entry.parameters, variant->defaults(device, *problem)));
}

// The entries for this very problem, source by source, or else those of a like problem. One that is not valid is
// skipped with a warning.
template <Tunable F>
std::vector<Choice> tuned_choices(const DeviceInfo& device, const typename F::Problem& problem, const Variant<F>& best,
                                  bool is_forced, const std::vector<ParameterSource>& sources) {
  std::vector<Choice> choices;
  for (const ParameterSource& source : sources) {
    for (const ParameterEntry* entry : source.find(device, F::kName, name_of(problem.type), F::describe(problem))) {
      if (is_forced && entry->variant != best.name) continue;
      if (const std::string reason = validate_entry<F>(*entry, device); !reason.empty()) {
        warn_once(
            formatted("{}: the entry for {} {} is skipped: {}", entry->file, entry->type, entry->problem, reason));
        continue;
      }
      // Tuning a forced variant must not displace the better one from the runs that force none.
      if (entry->variant != best.name && source.origin() != "environment") continue;
      const Variant<F>& variant = *find_variant<F>(entry->variant);
      const Parameters parameters = completed(entry->parameters, variant.defaults(device, problem));
      // A shipped entry holds for a whole architecture, of which this device and its driver may offer less.
      if (source.origin() != "built-in" || variant.fits(device, problem, parameters))
        choices.push_back({entry->variant, parameters, source.origin()});
    }
  }
  if constexpr (requires { F::nearest; }) {
    if (choices.empty()) return F::nearest(device, problem, best, sources);
  }
  return choices;
}

// Tuned parameters first, then the defaults of every variant that can run.
template <class F>
std::vector<Choice> candidates_for(const DeviceInfo& device, const typename F::Problem& problem,
                                   std::string_view forced, const std::vector<ParameterSource>* sources = nullptr) {
  const std::vector<const Variant<F>*> ranked = rank_variants<F>(device, problem, forced);
  std::vector<Choice> choices;
  if constexpr (Tunable<F>) {
    if (!ranked.empty()) {
      choices = tuned_choices<F>(device, problem, *ranked.front(), ranked.front()->name == forced,
                                 sources != nullptr ? *sources : parameter_sources());
    }
  }
  // Should the compiler hold a kernel to the local memory that the device reports, its variant gets a second chance.
  DeviceInfo as_reported = device;
  as_reported.static_local_memory = device.local_memory;
  for (const Variant<F>* variant : ranked) {
    choices.push_back({std::string(variant->name), variant->defaults(device, problem), "default"});
    if (Parameters smaller = variant->defaults(as_reported, problem); smaller != choices.back().parameters)
      choices.push_back({std::string(variant->name), std::move(smaller), "default"});
  }
  return choices;
}

}  // namespace xs

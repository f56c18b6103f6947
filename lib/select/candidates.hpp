// The rules by which every family of variants finds and tries its parameters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/settings.hpp"
#include "select/parameter_sources.hpp"
#include "select/variant.hpp"
#include "support/log.hpp"

namespace xs {

template <class FamilyVariant>
struct CandidateOf {
  const FamilyVariant* variant = nullptr;
  Choice choice;
};

// Null if there is none of that name.
template <class FamilyVariant>
const FamilyVariant* find_variant(std::span<const FamilyVariant* const> variants, std::string_view name) {
  for (const FamilyVariant* variant : variants) {
    if (variant->name() == name) return variant;
  }
  return nullptr;
}

// Why the device cannot use the entry for the problem; empty if it can.
template <class FamilyVariant, class Problem>
std::string validate_entry_on(const DeviceInfo& device, const Problem& problem,
                              std::span<const FamilyVariant* const> family, const ParameterEntry& entry) {
  const FamilyVariant* variant = find_variant(family, entry.variant);
  if (variant == nullptr) return formatted("there is no variant '{}'", entry.variant);
  if (std::string unsupported_reason = variant->unsupported_reason(device, problem); !unsupported_reason.empty())
    return unsupported_reason;
  return violation(variant->space(device, problem), completed(entry.parameters, variant->defaults(device, problem)));
}

// One problem's candidates, in the order in which they are added. The references must outlive it.
template <class FamilyVariant, class Problem>
class CandidateList {
 public:
  using Variants = std::span<const FamilyVariant* const>;

  // `offered` are the variants to choose from, which tests and self-tests narrow to a part of the `family`.
  CandidateList(Variants family, Variants offered, const DeviceInfo& device, const Problem& problem,
                std::string_view forced)
      : family_(family),
        offered_(offered),
        device_(device),
        problem_(problem),
        ranked_(rank_variants(offered, device, problem, forced)),
        is_forced_(best() != nullptr && best()->name() == forced) {}

  // Null if no variant can run.
  [[nodiscard]] const FamilyVariant* best() const { return ranked_.empty() ? nullptr : ranked_.front(); }
  [[nodiscard]] bool is_empty() const { return candidates_.empty(); }

  void add(const FamilyVariant& variant, Parameters parameters, std::string origin) {
    candidates_.push_back({&variant, {std::string(variant.name()), std::move(parameters), std::move(origin)}});
  }

  // An entry that is not valid is skipped with a warning.
  void add_entries(const std::vector<ParameterSource>& sources, std::string_view family, std::string_view problem) {
    for (const ParameterSource& source : sources) {
      for (const ParameterEntry* entry : source.find(device_, family, name_of(problem_.type), problem)) {
        if (!is_forced_ || entry->variant == best()->name()) add_entry(*entry, source.origin());
      }
    }
  }

  // The defaults of every variant that can run come last.
  std::vector<CandidateOf<FamilyVariant>> finish() {
    for (const FamilyVariant* variant : ranked_) add(*variant, variant->defaults(device_, problem_), "default");
    return std::move(candidates_);
  }

 private:
  void add_entry(const ParameterEntry& entry, const std::string& origin) {
    const FamilyVariant* variant = find_variant(offered_, entry.variant);
    if (variant == nullptr && find_variant(family_, entry.variant) != nullptr) return;
    if (const std::string fault = validate_entry_on(device_, problem_, offered_, entry); !fault.empty()) {
      return warn_once(
          formatted("{}: the entry for {} {} is skipped: {}", entry.file, entry.type, entry.problem, fault));
    }
    // Tuning a forced variant must not displace the better one from the runs that force none.
    if (variant == nullptr || (variant != best() && origin != "environment")) return;
    const Parameters parameters = completed(entry.parameters, variant->defaults(device_, problem_));
    // A shipped entry holds for a whole architecture, of which this device and its driver may offer less.
    if (origin == "built-in" && !variant->fits(device_, problem_, parameters)) return;
    add(*variant, parameters, origin);
  }

  Variants family_, offered_;
  const DeviceInfo& device_;
  const Problem& problem_;
  std::vector<const FamilyVariant*> ranked_;
  bool is_forced_;
  std::vector<CandidateOf<FamilyVariant>> candidates_;
};

// What `build` makes of the first candidate for which it does not throw Status::build. `name` is the problem's.
template <class FamilyVariant, class Build>
auto build_first(const std::vector<CandidateOf<FamilyVariant>>& candidates, const DeviceInfo& device,
                 const std::string& name, const Build& build) {
  for (const CandidateOf<FamilyVariant>& candidate : candidates) {
    const Choice& choice = candidate.choice;
    try {
      auto built = build(candidate);
      if (is_verbose(Verbosity::builds)) {
        log_line(formatted("{} runs as {} with {} parameters: {}", name, choice.variant, choice.origin,
                           describe(choice.parameters)));
      }
      return built;
    } catch (const Error& error) {
      if (error.status() != Status::build || &candidate == &candidates.back()) throw;
      warn_once(formatted("{}; the next choice takes over from these {} parameters", error.what(), choice.origin));
    }
  }
  fail(Status::unsupported, "no variant runs {} on {}", name, device.name);
}

}  // namespace xs

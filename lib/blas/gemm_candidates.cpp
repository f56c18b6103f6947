// Which variant and parameters a class of products gets.
#include <algorithm>

#include "blas/gemm_variant.hpp"
#include "runtime/format.hpp"
#include "runtime/log.hpp"

namespace xs::blas {
namespace {

const GemmVariant* variant_named(std::string_view name) {
  const GemmVariants all = gemm_variants();
  const auto found = std::find_if(all.begin(), all.end(), [&](const GemmVariant* one) { return one->name() == name; });
  return found == all.end() ? nullptr : *found;
}

std::string fault_on(const DeviceInfo& device, const ParameterEntry& entry) {
  const auto type = parse_type(entry.type);
  const auto size = parse_size_class(entry.problem);
  if (!type || !size)
    return formatted("'{} {}' is no type and class of products, such as 'd large'", entry.type, entry.problem);
  const GemmVariant* variant = variant_named(entry.variant);
  if (variant == nullptr) return formatted("there is no variant '{}'", entry.variant);
  const GemmProblem problem{*type, *size};
  if (std::string obstacle = variant->obstacle(device, problem); !obstacle.empty()) return obstacle;
  return violation(variant->space(device, problem), completed(entry.parameters, variant->defaults(device, problem)));
}

}  // namespace

std::string_view name_of(SizeClass size) {
  if (size == SizeClass::large) return "large";
  return size == SizeClass::medium ? "medium" : "small";
}

std::optional<SizeClass> parse_size_class(std::string_view name) {
  for (const SizeClass size : kSizeClasses) {
    if (name_of(size) == name) return size;
  }
  return std::nullopt;
}

std::string gemm_entry_fault(const ParameterEntry& entry) { return fault_on(ablest_device(), entry); }

std::vector<GemmCandidate> gemm_candidates(GemmVariants variants, const DeviceInfo& device, const GemmProblem& problem,
                                           std::string_view forced, const std::vector<ParameterSource>& sources) {
  const std::vector<const GemmVariant*> ranked = rank_variants(variants, device, problem, forced);
  std::vector<GemmCandidate> candidates;
  for (const ParameterSource& source : sources) {
    for (const ParameterEntry* entry : entries_for(source, device, kGemmFamily, name_of(problem.type))) {
      if (const std::string fault = fault_on(device, *entry); !fault.empty()) {
        warn_once(
            formatted("{}: the entry for gemm {} {} is skipped: {}", entry->file, entry->type, entry->problem, fault));
        continue;
      }
      if (entry->problem != name_of(problem.size) || ranked.empty()) continue;
      // Tuning a forced variant must not displace the better one from the runs that force none.
      const bool may_displace = source.origin == "environment" && ranked.front()->name() != forced;
      if (entry->variant != ranked.front()->name() && !may_displace) continue;
      const GemmVariant* variant = variant_named(entry->variant);
      candidates.push_back(
          {variant, {entry->variant, completed(entry->parameters, variant->defaults(device, problem)), source.origin}});
    }
  }
  for (const GemmVariant* variant : ranked) {
    candidates.push_back({variant, {std::string(variant->name()), variant->defaults(device, problem), "default"}});
  }
  return candidates;
}

}  // namespace xs::blas

// Which variant and parameters a class of products gets.
#include "blas/gemm_variant.hpp"
#include "support/format.hpp"

namespace xs::blas {
namespace {

std::optional<GemmProblem> problem_of(const ParameterEntry& entry) {
  const auto type = parse_type(entry.type);
  const auto size = parse_size_class(entry.problem);
  return type && size ? std::optional(GemmProblem{*type, *size}) : std::nullopt;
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

std::string validate_gemm_problem(const ParameterEntry& entry) {
  return problem_of(entry)
             ? ""
             : formatted("'{} {}' is no type and class of products, such as 'd large'", entry.type, entry.problem);
}

std::string validate_gemm_entry(const ParameterEntry& entry) {
  const std::optional<GemmProblem> problem = problem_of(entry);
  return problem ? validate_entry_on(reference_device(), *problem, gemm_variants(), entry)
                 : validate_gemm_problem(entry);
}

std::vector<GemmCandidate> gemm_candidates(GemmVariants variants, const DeviceInfo& device, const GemmProblem& problem,
                                           std::string_view forced, const std::vector<ParameterSource>& sources) {
  CandidateList<GemmVariant, GemmProblem> list(gemm_variants(), variants, device, problem, forced);
  list.add_entries(sources, kGemmFamily, name_of(problem.size));
  // Should the compiler hold a kernel to the local memory that the device reports, its variant gets a second chance.
  DeviceInfo as_reported = device;
  as_reported.static_local_memory = device.local_memory;
  std::vector<GemmCandidate> candidates;
  for (GemmCandidate candidate : list.finish()) {
    candidates.push_back(candidate);
    const Parameters smaller = candidate.variant->defaults(as_reported, problem);
    if (candidate.choice.origin != "default" || candidate.choice.parameters == smaller) continue;
    candidate.choice.parameters = smaller;
    candidates.push_back(candidate);
  }
  return candidates;
}

}  // namespace xs::blas

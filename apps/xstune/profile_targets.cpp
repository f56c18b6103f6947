#include "xstune/profile_targets.hpp"

#include <algorithm>
#include <set>

#include "blas/gemm.hpp"
#include "cases/registry.hpp"
#include "cli/tool.hpp"
#include "grid/family.hpp"
#include "io/text_lines.hpp"
#include "smm/stacks.hpp"
#include "support/text.hpp"

namespace xs::apps {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// `problem` if the family has it. Otherwise the profile does not tell them apart, and all the usual ones are meant.
template <class F>
Tunability in_family(const std::string& type, const std::string& problem) {
  const std::string name(F::kName);
  const auto element_type = parse_type(type);
  if (!element_type) return {.why_not = "the profile gives no type"};
  const bool is_named = F::parse(*element_type, problem).has_value();
  return {name, is_named ? std::vector{problem} : family_named(name).tuning->usual_problems};
}

}  // namespace

Tunability tunability_of(const ProfiledRoutine& key, const JobProfile& profile) {
  const std::string& routine = key.routine;
  if (routine == smm::Stacks::kName) return {routine, {lowercase(key.shape)}};
  if (routine == "integrate") return in_family<grid::Gaussians>("d", key.shape);
  if (is_among(key.variant, {"crt", "slices", "bf16"}))
    return {.why_not = "it was emulated, and `xstune ozaki` measures where that pays"};
  // The shape of a dense routine ends with the problem of its largest product, as in "<= 512x512x64, medium".
  if (const std::size_t comma = key.shape.rfind(", "); comma != std::string::npos && !key.type.empty())
    return in_family<blas::Gemm>(key.type, key.shape.substr(comma + 2));
  if (profile.is_of_version_1 &&
      is_among(routine, {"gemm", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm", "trsm"}))
    return in_family<blas::Gemm>(key.type, "");
  if (key.is_copy()) return {.why_not = "the driver does the work"};
  if (is_among(routine, {"kernel", "map", "reduce"})) return {.why_not = "the code is the program's own"};
  if (routine.ends_with("evd") || routine.ends_with("gvd"))
    return {.why_not = "a solver has no parameters of its own, and `xstune gemm` tunes its products"};
  return {.why_not = "the kernels have no parameters"};
}

std::vector<Target> targets_in(const JobProfile& profile) {
  constexpr double kLeastSeconds = 1e-9;
  std::vector<Target> targets;
  for (const auto& [problem, totals, size, c_run_length] : profile.stacks) {
    targets.push_back({.family = std::string(smm::Stacks::kName),
                       .type = std::string(name_of(problem.type)),
                       .problem = describe(problem),
                       .size = size,
                       .c_run_length = c_run_length,
                       .weight = std::max(totals.seconds, kLeastSeconds)});
  }
  std::map<std::array<std::string, 3>, double> seconds_of_problem;
  std::map<std::string, std::pair<std::set<std::string>, double>> untuned;
  for (const auto& [key, totals] : profile.routines) {
    const auto [family, problems, why_not] = tunability_of(key, profile);
    if (family == smm::Stacks::kName) continue;
    for (const std::string& problem : problems) {
      seconds_of_problem[{family, key.routine == "integrate" ? "d" : key.type, problem}] +=
          std::max(totals.seconds, kLeastSeconds) / static_cast<double>(problems.size());
    }
    if (why_not.empty()) continue;
    untuned[why_not].first.insert(excerpt(key.routine));
    untuned[why_not].second += totals.seconds;
  }
  for (const auto& [name, seconds] : seconds_of_problem)
    targets.push_back({.family = name[0], .type = name[1], .problem = name[2], .weight = seconds});
  for (const auto& [why_not, left_out] : untuned) {
    const auto& [routines, seconds] = left_out;
    say(formatted("not tuned: {} ({:.3f} s): {}", joined({routines.begin(), routines.end()}, ", "), seconds, why_not));
  }
  double total = 0;
  for (const Target& target : targets) total += target.weight;
  for (Target& target : targets) target.weight *= static_cast<double>(targets.size()) / total;
  return targets;
}

}  // namespace xs::apps

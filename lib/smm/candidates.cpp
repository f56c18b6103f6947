#include "smm/candidates.hpp"

#include <algorithm>
#include <cmath>

#include "support/format.hpp"

namespace xs::smm {
namespace {

double distance_between(const Shape& a, const Shape& b) {
  const auto ratio = [](double x, double y) { return std::max(x, y) / std::min(x, y); };
  return std::max({ratio(a.m, b.m), ratio(a.n, b.n), ratio(a.k, b.k)}) - 1;
}

using List = CandidateList<StackVariant, Problem>;

std::optional<Problem> problem_of(const ParameterEntry& entry) {
  const auto type = parse_type(entry.type);
  return type ? parse_problem(*type, entry.problem) : std::nullopt;
}

// How the names of all shapes within `farthest` begin.
std::vector<std::string> name_starts(const Shape& shape, std::optional<double> farthest) {
  if (!farthest) return {""};
  std::vector<std::string> starts;
  const auto last = static_cast<int>(std::ceil(shape.m * (1 + *farthest)));
  for (auto m = static_cast<int>(shape.m / (1 + *farthest)); m <= last; ++m) starts.push_back(formatted("{}x", m));
  return starts;
}

std::vector<Neighbour> neighbours_within(std::optional<double> farthest, const StackVariant& variant,
                                         const DeviceInfo& device, const Problem& problem,
                                         const std::vector<ParameterSource>& sources) {
  std::vector<Neighbour> neighbours;
  if (!problem.is_uniform()) return neighbours;
  const ParameterSpace space = variant.space(device, problem);
  const Parameters defaults = variant.defaults(device, problem);
  const std::vector<std::string> starts = name_starts(problem.shape, farthest);
  for (const ParameterSource& source : sources) {
    for (const ParameterEntry* entry : source.find_by_start(device, kFamily, name_of(problem.type), starts)) {
      const std::optional<Problem> other = entry->variant == variant.name() ? problem_of(*entry) : std::nullopt;
      if (!other || !other->is_uniform() || other == problem || other->b_transposed != problem.b_transposed) continue;
      const double distance = distance_between(problem.shape, other->shape);
      if (farthest && distance > *farthest) continue;
      const Parameters parameters = completed(entry->parameters, defaults);
      if (violation(space, parameters).empty())
        neighbours.push_back({*other, distance, {entry->variant, parameters, source.origin()}});
    }
  }
  std::stable_sort(neighbours.begin(), neighbours.end(),
                   [](const auto& a, const auto& b) { return a.distance < b.distance; });
  return neighbours;
}

// Equal defaults mean that the variant treats both shapes alike.
void add_nearest(List& list, const DeviceInfo& device, const Problem& problem,
                 const std::vector<ParameterSource>& sources) {
  constexpr double kFarthest = 0.2;
  const StackVariant& variant = *list.best();
  for (const Neighbour& neighbour : neighbours_within(kFarthest, variant, device, problem, sources)) {
    if (variant.defaults(device, neighbour.problem) == variant.defaults(device, problem) &&
        variant.is_promising(device, problem, neighbour.choice.parameters)) {
      return list.add(variant, neighbour.choice.parameters,
                      formatted("{} ({})", neighbour.choice.origin, describe(neighbour.problem)));
    }
  }
}

}  // namespace

std::string validate_problem(const ParameterEntry& entry) {
  return problem_of(entry)
             ? ""
             : formatted("'{} {}' is no type and problem, such as 'd 23x23x23'", entry.type, entry.problem);
}

std::string validate_entry(const ParameterEntry& entry) {
  const std::optional<Problem> problem = problem_of(entry);
  return problem ? validate_entry_on(reference_device(), *problem, stack_variants(), entry) : validate_problem(entry);
}

std::vector<Candidate> candidates_for(StackVariants variants, const DeviceInfo& device, const Problem& problem,
                                      std::string_view forced, const std::vector<ParameterSource>& sources) {
  List list(stack_variants(), variants, device, problem, forced);
  list.add_entries(sources, kFamily, describe(problem));
  if (list.best() == nullptr) return {};
  if (list.is_empty()) add_nearest(list, device, problem, sources);
  return list.finish();
}

std::vector<Neighbour> tuned_neighbours(const StackVariant& variant, const DeviceInfo& device, const Problem& problem) {
  return neighbours_within(std::nullopt, variant, device, problem, parameter_sources());
}

}  // namespace xs::smm

// The tuned shapes that are like a problem.
#include <algorithm>
#include <cmath>

#include "smm/stacks.hpp"
#include "support/format.hpp"

namespace xs::smm {
namespace {

double distance_between(const Shape& a, const Shape& b) {
  const auto ratio = [](double x, double y) { return std::max(x, y) / std::min(x, y); };
  return std::max({ratio(a.m, b.m), ratio(a.n, b.n), ratio(a.k, b.k)}) - 1;
}

// How the names of all shapes within `farthest` begin.
std::vector<std::string> name_starts(const Shape& shape, std::optional<double> farthest) {
  if (!farthest) return {""};
  std::vector<std::string> starts;
  const auto last = static_cast<int>(std::ceil(shape.m * (1 + *farthest)));
  for (auto m = static_cast<int>(shape.m / (1 + *farthest)); m <= last; ++m) starts.push_back(formatted("{}x", m));
  return starts;
}

std::vector<Neighbour> neighbours_within(std::optional<double> farthest, const Variant<Stacks>& variant,
                                         const DeviceInfo& device, const Problem& problem,
                                         const std::vector<ParameterSource>& sources) {
  std::vector<Neighbour> neighbours;
  if (!problem.is_uniform()) return neighbours;
  const ParameterSpace space = variant.space(device, problem);
  const Parameters defaults = variant.defaults(device, problem);
  const std::vector<std::string> starts = name_starts(problem.shape, farthest);
  for (const ParameterSource& source : sources) {
    for (const ParameterEntry* entry : source.find_by_start(device, Stacks::kName, name_of(problem.type), starts)) {
      const std::optional<Problem> other = entry->variant == variant.name ? problem_of<Stacks>(*entry) : std::nullopt;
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

}  // namespace

// Equal defaults mean that the variant treats both shapes alike.
std::vector<Choice> Stacks::nearest(const DeviceInfo& device, const Problem& problem, const Variant<Stacks>& variant,
                                    const std::vector<ParameterSource>& sources) {
  constexpr double kFarthest = 0.2;
  for (auto& [other, distance, choice] : neighbours_within(kFarthest, variant, device, problem, sources)) {
    if (variant.defaults(device, other) == variant.defaults(device, problem) &&
        variant.is_worth_tuning(device, problem, choice.parameters)) {
      return {{choice.variant, choice.parameters, formatted("{} ({})", choice.origin, describe(other))}};
    }
  }
  return {};
}

std::vector<Neighbour> tuned_neighbours(const Variant<Stacks>& variant, const DeviceInfo& device,
                                        const Problem& problem) {
  return neighbours_within(std::nullopt, variant, device, problem, parameter_sources());
}

}  // namespace xs::smm

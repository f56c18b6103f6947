#include "smm/candidates.hpp"

#include <algorithm>

#include "runtime/format.hpp"
#include "runtime/log.hpp"

namespace xs::smm {
namespace {

double distance_between(const Shape& a, const Shape& b) {
  const auto ratio = [](double x, double y) { return std::max(x, y) / std::min(x, y); };
  return std::max({ratio(a.m, b.m), ratio(a.n, b.n), ratio(a.k, b.k)}) - 1;
}

class Collector {
 public:
  Collector(StackVariants variants, const DeviceInfo& device, const Problem& problem, std::string_view forced)
      : variants_(variants),
        device_(device),
        problem_(problem),
        ranked_(rank_variants(variants, device, problem, forced)),
        is_forced_(!ranked_.empty() && ranked_.front()->name() == forced) {}

  void add_entries(const ParameterSource& source) {
    const std::string name = describe(problem_);
    for (const ParameterEntry* entry : entries_for(source, device_, kFamily, name_of(problem_.type), name)) {
      if (is_forced_ && entry->variant != ranked_.front()->name()) continue;
      if (const std::string fault = add_entry(*entry, source.origin); !fault.empty()) {
        warn_once(formatted("{}: the entry for {} {} is skipped: {}", entry->file, entry->type, name, fault));
      }
    }
  }

  void add_upstream_row() {
    const auto row = upstream_rows().find(problem_);
    if (row == upstream_rows().end() || ranked_.empty()) return;
    const Parameters parameters = ranked_.front()->from_upstream(device_, problem_, row->second);
    if (!parameters.empty()) add(*ranked_.front(), parameters, "upstream");
  }

  // Equal defaults mean that the variant treats both shapes alike.
  void add_nearest(const std::vector<ParameterSource>& sources) {
    constexpr double kFarthest = 0.2;
    if (ranked_.empty() || !candidates_.empty()) return;
    const StackVariant& variant = *ranked_.front();
    for (const Neighbour& neighbour : tuned_neighbours(variant, device_, problem_, sources)) {
      if (neighbour.distance > kFarthest) return;
      if (variant.defaults(device_, neighbour.problem) == variant.defaults(device_, problem_) &&
          variant.is_promising(device_, problem_, neighbour.choice.parameters)) {
        return add(variant, neighbour.choice.parameters,
                   formatted("{} ({})", neighbour.choice.origin, describe(neighbour.problem)));
      }
    }
  }

  std::vector<Candidate> finish() {
    for (const StackVariant* variant : ranked_) add(*variant, variant->defaults(device_, problem_), "default");
    return std::move(candidates_);
  }

 private:
  void add(const StackVariant& variant, const Parameters& parameters, const std::string& origin) {
    candidates_.push_back({&variant, {std::string(variant.name()), parameters, origin}});
  }

  std::string add_entry(const ParameterEntry& entry, const std::string& origin) {
    const auto named =
        std::find_if(variants_.begin(), variants_.end(), [&](const auto* one) { return one->name() == entry.variant; });
    if (named == variants_.end()) {
      // A planner may have been given a part of the family only.
      return variants_.data() == stack_variants().data() ? formatted("there is no variant '{}'", entry.variant) : "";
    }
    const StackVariant& variant = **named;
    if (std::string obstacle = variant.obstacle(device_, problem_); !obstacle.empty()) return obstacle;
    // Tuning a forced variant must not displace the better one from the runs that force none.
    if (&variant != ranked_.front() && origin != "environment") return "";
    const Parameters parameters = completed(entry.parameters, variant.defaults(device_, problem_));
    std::string fault = violation(variant.space(device_, problem_), parameters);
    if (fault.empty()) add(variant, parameters, origin);
    return fault;
  }

  StackVariants variants_;
  const DeviceInfo& device_;
  const Problem& problem_;
  std::vector<const StackVariant*> ranked_;
  bool is_forced_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::string entry_fault(const ParameterEntry& entry) {
  if (entry.family != kFamily) return formatted("there is no family '{}'", entry.family);
  const auto type = parse_type(entry.type);
  const auto problem = type ? parse_problem(*type, entry.problem) : std::nullopt;
  if (!problem) return formatted("'{} {}' is no type and problem, such as 'd 23x23x23'", entry.type, entry.problem);
  const DeviceInfo ablest = ablest_device();
  for (const StackVariant* variant : stack_variants()) {
    if (variant->name() == entry.variant)
      return violation(variant->space(ablest, *problem),
                       completed(entry.parameters, variant->defaults(ablest, *problem)));
  }
  return formatted("there is no variant '{}'", entry.variant);
}

void warn_of_unknown_problems(const std::vector<ParameterSource>& sources) {
  for (const ParameterSource& source : sources) {
    for (const ParameterEntry& entry : source.entries) {
      const auto type = parse_type(entry.type);
      if (source.origin == "built-in" || entry.family != kFamily || (type && parse_problem(*type, entry.problem)))
        continue;
      warn_once(formatted("{}: an entry is skipped: {}", entry.file, entry_fault(entry)));
    }
  }
}

std::vector<Candidate> candidates_for(StackVariants variants, const DeviceInfo& device, const Problem& problem,
                                      std::string_view forced, const std::vector<ParameterSource>& sources) {
  Collector collector(variants, device, problem, forced);
  for (const ParameterSource& source : sources) {
    collector.add_entries(source);
  }
  // Upstream's rows were tuned for another kernel, so they rank below all that was measured with ours.
  collector.add_upstream_row();
  collector.add_nearest(sources);
  return collector.finish();
}

std::vector<Neighbour> tuned_neighbours(const StackVariant& variant, const DeviceInfo& device, const Problem& problem,
                                        const std::vector<ParameterSource>& sources) {
  std::vector<Neighbour> neighbours;
  if (!problem.is_uniform()) return neighbours;
  const ParameterSpace space = variant.space(device, problem);
  const Parameters defaults = variant.defaults(device, problem);
  for (const ParameterSource& source : sources) {
    for (const ParameterEntry* entry : entries_for(source, device, kFamily, name_of(problem.type))) {
      const std::optional<Problem> other = parse_problem(problem.type, entry->problem);
      if (!other || !other->is_uniform() || other == problem || other->b_transposed != problem.b_transposed ||
          entry->variant != variant.name())
        continue;
      const Parameters parameters = completed(entry->parameters, defaults);
      if (!violation(space, parameters).empty()) continue;
      neighbours.push_back(
          {*other, distance_between(problem.shape, other->shape), {entry->variant, parameters, source.origin}});
    }
  }
  std::stable_sort(neighbours.begin(), neighbours.end(),
                   [](const auto& a, const auto& b) { return a.distance < b.distance; });
  return neighbours;
}

}  // namespace xs::smm

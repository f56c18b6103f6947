#include "tuning/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace xs::apps {
namespace {

void enumerate(const ParameterSpace& space, ParameterSpace::const_iterator dimension, Parameters& point,
               const std::function<void(const Parameters&)>& visit) {
  if (dimension == space.end()) return visit(point);
  for (const int value : dimension->second) {
    point[dimension->first] = value;
    enumerate(space, std::next(dimension), point, visit);
  }
}

}  // namespace

Search::Search(const SearchSpace& search_space)
    : space_(search_space.space), launch_parameter_(search_space.launch_parameter) {
  Parameters point;
  enumerate(space_, space_.begin(), point, [&](const Parameters& candidate) {
    if (search_space.is_worth_tuning(candidate)) unoffered_[program_key(candidate)].push_back(candidate);
  });
  seeds_ = {search_space.incumbent, search_space.defaults};
  std::copy_if(search_space.neighbours.begin(), search_space.neighbours.end(), std::back_inserter(seeds_),
               search_space.is_worth_tuning);
  for (auto seed = seeds_.rbegin(); seed != seeds_.rend(); ++seed) {
    Program& program = unoffered_[program_key(*seed)];
    std::erase(program, *seed);
    program.insert(program.begin(), *seed);
  }
}

Parameters Search::program_key(Parameters parameters) const {
  parameters.erase(launch_parameter_);
  return parameters;
}

// Each parameter that differs adds 0.5, and up to 0.5 more in proportion to the difference.
double Search::distance(const Parameters& a, const Parameters& b) const {
  double sum = 0;
  for (const auto& [name, value] : a) {
    const int other = b.at(name);
    if (value != other) sum += 0.5 + 0.5 * std::abs(value - other) / std::max(value, other);
  }
  return sum;
}

void Search::record(const Parameters& parameters, std::optional<double> seconds) {
  // A trial from an interrupted run may be from another release.
  if (violation(space_, parameters).empty()) tried_[parameters] = seconds;
}

Parameters Search::pick() {
  for (const Parameters& seed : seeds_) {
    if (unoffered_.contains(program_key(seed))) return program_key(seed);
  }
  constexpr unsigned kRandomOneIn = 5;  // so that the search can leave a local optimum
  if (random_() % kRandomOneIn == 0)
    return std::next(unoffered_.begin(), static_cast<long>(random_() % unoffered_.size()))->first;

  // Otherwise the program with the lowest expected time: that of a leader, plus a tenth for each unit of distance.
  constexpr double kStepCost = 0.1;
  std::vector<Result> leaders = best(12);
  if (leaders.empty()) leaders.push_back({seeds_.front(), 1});
  const Parameters* choice = &unoffered_.begin()->first;
  double lowest = std::numeric_limits<double>::infinity();
  for (const auto& [key, candidates] : unoffered_) {
    for (const Result& leader : leaders) {
      const double expected = leader.seconds * (1 + kStepCost * distance(key, leader.parameters));
      if (expected < lowest) lowest = expected, choice = &key;
    }
  }
  return *choice;
}

std::vector<Search::Program> Search::next(std::size_t count) {
  std::vector<Program> programs;
  while (programs.size() < count && !unoffered_.empty()) {
    Program program = std::move(unoffered_.extract(pick()).mapped());
    std::erase_if(program, [&](const Parameters& candidate) { return tried_.contains(candidate); });
    if (program.empty()) continue;
    // The launch that is most like the leader's comes first. If that one is slow, the tuner skips the others.
    const std::vector<Result> leader = best(1);
    if (!leader.empty() && std::find(seeds_.begin(), seeds_.end(), program.front()) == seeds_.end()) {
      std::stable_sort(program.begin(), program.end(), [&](const Parameters& a, const Parameters& b) {
        return distance(a, leader[0].parameters) < distance(b, leader[0].parameters);
      });
    }
    programs.push_back(std::move(program));
  }
  return programs;
}

std::vector<Search::Result> Search::best(std::size_t count) const {
  std::multimap<double, const Parameters*> ranked;
  for (const auto& [parameters, seconds] : tried_) {
    if (seconds) ranked.emplace(*seconds, &parameters);
  }
  std::vector<Result> results;
  for (auto at = ranked.begin(); at != ranked.end() && results.size() < count; ++at)
    results.push_back({*at->second, at->first});
  return results;
}

}  // namespace xs::apps

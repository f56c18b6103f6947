// The order in which candidates are tried. Compiling costs far more than running, so the search moves between
// programs, and each program is run with all values of the launch parameter.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <vector>

#include "cases/registry.hpp"

namespace xs::apps {

class Search {
 public:
  // Candidates that share one program.
  using Program = std::vector<Parameters>;

  explicit Search(const SearchSpace& search_space);

  // `seconds` is empty for a candidate that failed.
  void record(const Parameters& parameters, std::optional<double> seconds);
  // Up to `count` programs with their untried candidates, each offered once: first the incumbent, the default
  // and the neighbours, then what lies nearest to the best so far, and now and then a random one.
  std::vector<Program> next(std::size_t count);

  struct Result {
    Parameters parameters;
    double seconds;
  };
  // Fastest first.
  [[nodiscard]] std::vector<Result> best(std::size_t count) const;
  [[nodiscard]] bool has_failed(const Parameters& parameters) const {
    return tried_.contains(parameters) && !tried_.at(parameters);
  }
  [[nodiscard]] std::size_t trials() const { return tried_.size(); }

 private:
  [[nodiscard]] Parameters program_key(Parameters parameters) const;
  [[nodiscard]] double distance(const Parameters& a, const Parameters& b) const;
  Parameters pick();

  ParameterSpace space_;
  std::string launch_parameter_;
  std::map<Parameters, Program> unoffered_;
  std::vector<Parameters> seeds_;
  std::map<Parameters, std::optional<double>> tried_;
  std::mt19937 random_;
};

}  // namespace xs::apps

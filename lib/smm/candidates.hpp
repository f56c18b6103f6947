// Which variant and parameters a problem gets.
#pragma once

#include <string_view>
#include <vector>

#include "select/candidates.hpp"
#include "smm/stack_variant.hpp"

namespace xs::smm {

inline constexpr const char* kFamily = "smm";

using Candidate = CandidateOf<StackVariant>;

// In the order in which to try them: the entries for this very problem, source by source; those of a tuned
// shape that is much alike; then the defaults of every variant that can run.
std::vector<Candidate> candidates_for(StackVariants variants, const DeviceInfo& device, const Problem& problem,
                                      std::string_view forced,
                                      const std::vector<ParameterSource>& sources = parameter_sources());

// Why the entry names no type and problem; empty if it does.
std::string validate_problem(const ParameterEntry& entry);
// Why no device at all could use the entry; empty if one could.
std::string validate_entry(const ParameterEntry& entry);

struct Neighbour {
  Problem problem;
  double distance = 0;  // the largest ratio of two extents, less one
  Choice choice;
};

// The other tuned shapes whose parameters are valid for this problem too, nearest first.
std::vector<Neighbour> tuned_neighbours(const StackVariant& variant, const DeviceInfo& device, const Problem& problem);

}  // namespace xs::smm

// What xstune was asked to tune.
#pragma once

#include <string>
#include <vector>

#include "cases/registry.hpp"
#include "io/stack_options.hpp"
#include "runtime/settings.hpp"

namespace xs::apps {

// The stacks, and all else in the profiles that has the forced `variant`: each problem once, the heaviest first. Throws
// UsageError.
std::vector<Target> read_targets(const StackOptions& options, const std::vector<std::string>& profile_files,
                                 const std::string& variant = "");

// Each of the problems, or of the family's usual ones, in each of the types. Throws UsageError for an unknown type.
std::vector<Target> targets_of(const Family& family, std::vector<std::string> problems, std::vector<std::string> types);

// The rank's share. The targets are dealt out in turn, so that every rank gets heavy and light ones.
std::vector<Target> share_of(const std::vector<Target>& targets, const Rank& rank);

}  // namespace xs::apps

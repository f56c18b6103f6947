// What xstune was asked to tune.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/stack_options.hpp"
#include "runtime/settings.hpp"
#include "tuning/family.hpp"

namespace xs::apps {

// Each problem once, the heaviest first. Throws UsageError.
std::vector<Target> read_targets(const StackOptions& options, const std::vector<std::string>& profile_files);

// Every class of products in every type. Throws UsageError.
std::vector<Target> gemm_targets(std::vector<std::string> classes, std::vector<std::string> types);

// Dealt out in turn, so that every rank gets heavy and light ones.
std::vector<Target> share_of(const std::vector<Target>& targets, const Rank& rank);

}  // namespace xs::apps

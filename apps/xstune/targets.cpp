#include "xstune/targets.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/tool.hpp"
#include "io/stack.hpp"
#include "smm/stacks.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/profile_targets.hpp"

namespace xs::apps {
namespace {

Target target_of(const smm::Problem& problem) {
  return {std::string(smm::Stacks::kName), std::string(name_of(problem.type)), describe(problem)};
}

std::vector<Target> targets_in_stack(const std::string& path, ElementType type) {
  const Stack stack = read_stack(path);
  if (!std::filesystem::is_regular_file(path))
    refuse("{}: the workers read a stack again, so it must be a plain file", path);
  std::set<smm::Problem> problems;
  if (const auto shape = stack.shape()) {
    problems.insert(uniform_problem(type, *shape));
  } else {
    for (const Product& p : stack.products) problems.insert({type, smm::size_class(p.m, p.n)});
  }
  std::vector<Target> targets;
  for (const smm::Problem& problem : problems) targets.emplace_back(target_of(problem)).stack_file = path;
  return targets;
}

}  // namespace

std::vector<Target> read_targets(const StackOptions& options, const std::vector<std::string>& profile_files,
                                 const std::string& variant) {
  const ElementType type = options.element_type();
  check_stack_size(options.size);
  const std::vector<Shape> listed = options.listed_shapes();
  std::vector<Target> targets;
  std::set<std::string> seen;
  const auto add = [&](Target target) {
    if (options.size > 0 && target.family == smm::Stacks::kName) target.size = options.size;
    const bool is_new = seen.insert(target.name()).second;
    if (!is_new && !target.stack_file.empty())
      say(formatted("{}: an earlier stack stands for {}", target.stack_file, target.name()));
    if (is_new) targets.push_back(std::move(target));
  };
  // Where a problem is named twice, the source that says more about its stacks wins.
  for (const std::string& path : options.stack_files) {
    for (const Target& target : targets_in_stack(path, type)) add(target);
  }
  for (const Target& target : targets_in(read_job_profile(profile_files))) add(target);
  for (const std::string& argument : options.arguments) {
    if (lowercase(argument) == "mixed") {
      for (const smm::StackKind kind : {smm::StackKind::mixed_small, smm::StackKind::mixed_large})
        add(target_of({type, kind}));
    } else {
      for (const Shape shape : parse_shapes(argument)) add(target_of(uniform_problem(type, shape)));
    }
  }
  for (const Shape shape : listed) add(target_of(uniform_problem(type, shape)));
  std::erase_if(targets, [&](const Target& target) {
    const std::vector<std::string>& variants = family_named(target.family).variants;
    const bool lacks_it =
        target.family != smm::Stacks::kName && !variant.empty() && std::ranges::count(variants, variant) == 0;
    if (lacks_it) say(formatted("not tuned: {} {}: it has no variant '{}'", target.family, target.name(), variant));
    return lacks_it;
  });
  if (targets.empty() && !profile_files.empty()) refuse("{}: the profile holds nothing to tune", profile_files.front());
  if (targets.empty())
    refuse("nothing to tune: name shapes, --triplets, --blocks, --shapes, --stack or --profile; see --help");
  std::stable_sort(targets.begin(), targets.end(),
                   [](const Target& a, const Target& b) { return a.weight > b.weight; });
  return targets;
}

std::vector<Target> targets_of(const Family& family, std::vector<std::string> problems,
                               std::vector<std::string> types) {
  if (problems.empty()) problems = family.tuning->usual_problems;
  if (types.empty()) types = {"d"};
  std::vector<Target> targets;
  std::set<std::string> seen;
  for (const std::string& type : types) {
    if (!parse_type(lowercase(type))) refuse("--type takes s, d, c or z, not '{}'", type);
    for (const std::string& problem : problems) {
      const Target target{family.name, lowercase(type), lowercase(with_plain_crosses(problem))};
      if (seen.insert(target.name()).second) targets.push_back(target);
    }
  }
  return targets;
}

std::vector<Target> share_of(const std::vector<Target>& targets, const Rank& rank) {
  if (rank.count <= rank.index) refuse("the launcher does not say how many ranks there are; set PMI_SIZE");
  std::vector<Target> share;
  for (auto index = static_cast<std::size_t>(rank.index); index < targets.size();
       index += static_cast<std::size_t>(rank.count)) {
    share.push_back(targets[index]);
  }
  say(formatted("rank {} of {} takes {} of the {} problems", rank.index, rank.count, share.size(), targets.size()));
  return share;
}

}  // namespace xs::apps

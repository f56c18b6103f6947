#include "xstune/targets.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "cli/tool.hpp"
#include "io/stack.hpp"
#include "io/text_file.hpp"
#include "io/text_lines.hpp"
#include "runtime/profile/profile_report.hpp"
#include "smm/multiply_mixed.hpp"
#include "smm/stacks.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/profile_files.hpp"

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

// Several files, such as those of a job's ranks, add up. Sizes and run lengths are averaged by time.
class ProfileSum {
 public:
  void add_file(const std::string& path) {
    const Json document = parse_document(path, read_text(path, kLargestDocument), kProfileFormat, kProfileVersion);
    for (int number = 1; const Json& entry : document["entries"]) {
      try {
        add_entry(entry);
      } catch (const std::exception& error) {
        refuse("{}: entry {}: {}", path, number, error.what());
      }
      ++number;
    }
  }

  [[nodiscard]] std::vector<Target> targets() const {
    double total = 0;
    for (const auto& [problem, sum] : sums_) total += sum.seconds;
    std::vector<Target> all;
    for (const auto& [problem, sum] : sums_) {
      Target& target = all.emplace_back(target_of(problem));
      target.size =
          static_cast<int>(std::lround(std::clamp(sum.size / sum.seconds, 0.0, double{smm::kLongestMixedStack})));
      target.c_run_length = sum.c_run_length / sum.seconds;
      target.weight = sum.seconds / total * static_cast<double>(sums_.size());  // one on average, like a named shape
    }
    return all;
  }

 private:
  struct Sum {
    double seconds = 0, size = 0, c_run_length = 0;
  };

  void add_entry(const Json& entry) {
    const std::string routine = entry.at("routine");
    if (lowercase(trimmed(routine)) != smm::Stacks::kName) {
      // Only stacks of products have runs of C.
      if (entry.value("c_run_length", 0.0) > 0) refuse("the routine of a stack is 'smm', not '{}'", excerpt(routine));
      return;
    }
    const std::string letter = entry.at("type"), shape = entry.at("shape");
    const auto type = parse_type(lowercase(letter));
    const auto problem = type ? smm::parse_problem(*type, lowercase(shape)) : std::nullopt;
    if (!problem) refuse("'{} {}' is no type and shape", letter, shape);
    for (const char* key : {"seconds", "stack_size", "c_run_length"}) {
      if (entry.value(key, 0.0) < 0) refuse(R"("{}" is negative)", key);
    }
    const double seconds = std::clamp(entry.at("seconds").get<double>(), 1e-9, 1e9);
    Sum& sum = sums_[*problem];
    sum.seconds += seconds;
    sum.size += seconds * entry.value("stack_size", 0.0);
    sum.c_run_length += seconds * entry.value("c_run_length", 0.0);
  }

  std::map<smm::Problem, Sum> sums_;
};

}  // namespace

std::vector<Target> read_targets(const StackOptions& options, const std::vector<std::string>& profile_files) {
  const ElementType type = options.element_type();
  check_stack_size(options.size);
  const std::vector<Shape> listed = options.listed_shapes();
  std::vector<Target> targets;
  std::set<std::string> seen;
  const auto add = [&](Target target) {
    if (options.size > 0) target.size = options.size;
    const bool is_new = seen.insert(target.name()).second;
    if (!is_new && !target.stack_file.empty())
      say(formatted("{}: an earlier stack stands for {}", target.stack_file, target.name()));
    if (is_new) targets.push_back(std::move(target));
  };
  // Where a problem is named twice, the source that says more about its stacks wins.
  for (const std::string& path : options.stack_files) {
    for (const Target& target : targets_in_stack(path, type)) add(target);
  }
  ProfileSum profiles;
  std::set<std::filesystem::path> added;
  for (const std::string& path : profile_files) {
    for (const std::filesystem::path& file : profiles_of_latest_job(path)) {
      if (added.insert(std::filesystem::absolute(file).lexically_normal()).second) profiles.add_file(file);
    }
  }
  for (const Target& target : profiles.targets()) add(target);
  for (const std::string& argument : options.arguments) {
    if (lowercase(argument) == "mixed") {
      for (const smm::StackKind kind : {smm::StackKind::mixed_small, smm::StackKind::mixed_large})
        add(target_of({type, kind}));
    } else {
      for (const Shape shape : parse_shapes(argument)) add(target_of(uniform_problem(type, shape)));
    }
  }
  for (const Shape shape : listed) add(target_of(uniform_problem(type, shape)));
  if (targets.empty() && !profile_files.empty())
    refuse("{}: the profile holds no stack that ran on a device", profile_files.front());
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

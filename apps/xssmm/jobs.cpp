#include "xssmm/jobs.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "cases/stack_case.hpp"
#include "cases/transpose_case.hpp"
#include "cli/tool.hpp"
#include "io/shapes.hpp"
#include "results/case_key.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xssmm/positional.hpp"

namespace xs::apps {
namespace {

constexpr std::array<Shape, 7> kUsualShapes = {
    {{5, 5, 5}, {6, 6, 6}, {5, 13, 13}, {13, 13, 13}, {23, 23, 23}, {26, 26, 26}, {32, 32, 32}}};

Job job_of(const PositionalForm& form) {
  return {.shape = form.shape, .size = form.size, .repeats = form.repeats, .counts = form.counts};
}

std::vector<Job> jobs_in_file(const std::string& path, ElementType type) {
  std::vector<Job> jobs;
  // A pipe can be read only once.
  if (std::filesystem::is_regular_file(path)) {
    for (const PositionalForm& form : read_positional_forms(path, type)) jobs.push_back(job_of(form));
  }
  if (!jobs.empty()) return jobs;
  for (const Shape shape : read_shapes(path)) jobs.push_back({shape});
  return jobs;
}

bool names_a_file(const std::string& argument) {
  std::error_code absent;
  return !smm::parse_problem(ElementType::real8, argument) &&
         (argument.find_first_of("/.") != std::string::npos || std::filesystem::exists(argument, absent));
}

std::vector<Job> read_arguments(const JobOptions& options) {
  std::vector<std::string> arguments = options.arguments;
  for (std::string& argument : arguments) {
    if (options.transpose && !names_a_file(argument) && std::ranges::count(lowercase(argument), 'x') == 1)
      argument += "x1";
  }
  if (const auto form = parse_positional_form(arguments, options.element_type())) return {job_of(*form)};
  std::vector<Job> jobs;
  for (const std::string& argument : arguments) {
    if (names_a_file(argument)) {
      std::ranges::move(jobs_in_file(argument, options.element_type()), std::back_inserter(jobs));
    } else {
      for (const Shape shape : parse_shapes(argument)) jobs.push_back({shape});
    }
  }
  return jobs;
}

// A job may have a thousand shapes, of which few matter.
std::vector<Job> jobs_in_profiles(const JobOptions& options) {
  constexpr double kShareOfTime = 0.995;
  if (options.transpose) refuse("--profile measures a job's products, and cannot go with --transpose");
  for (const std::string& path : options.profiles) {
    if (std::filesystem::absolute(path).lexically_normal() == settings().profile_file.lexically_normal())
      refuse("this run would replace {} with a profile of its own; unset LIBXSTREAM_PROFILE", path);
  }
  std::vector<ProfiledStacks> all = read_job_profile(options.profiles).stacks;
  std::set<std::string> other_types;
  std::erase_if(all, [&](const ProfiledStacks& stacks) {
    if (stacks.problem.type != options.element_type()) other_types.emplace(name_of(stacks.problem.type));
    return stacks.problem.type != options.element_type();
  });
  for (const std::string& type : other_types) say(formatted("the profile also has stacks for --type {}", type));
  if (all.empty()) refuse("{}: the profile holds no stack of type {}", options.profiles.front(), options.type);
  double total = 0, covered = 0;
  for (const ProfiledStacks& stacks : all) total += stacks.totals.seconds;
  std::vector<Job> jobs;
  for (const auto& [problem, totals, size, c_run_length] : all) {
    if (covered > kShareOfTime * total) break;
    covered += totals.seconds;
    Job& job = jobs.emplace_back(Job{.shape = problem.shape,
                                     .size = options.size > 0 ? options.size : size,
                                     .c_run_length = c_run_length,
                                     .in_job = totals});
    if (problem.is_uniform()) continue;
    check_stack_size(job.size);
    job.recorded = usual_mixed_stack(problem.kind, job.size > 0 ? job.size : usual_stack_size({1, 1, 1}));
    job.recorded->name = describe(problem);
  }
  if (jobs.size() < all.size())
    say(formatted("{} shapes with {:.1f}% of the time are left out", all.size() - jobs.size(),
                  100 - 100 * covered / total));
  return jobs;
}

// The blocks that DBCSR would transpose for this stack, as MxN.
std::vector<Shape> blocks_of_b(const Stack& stack) {
  std::set<Shape> blocks;
  for (const Product& product : stack.products) {
    if (is_b_transposed(product.n, product.k)) blocks.insert({product.k, product.n, 1});
  }
  if (blocks.empty()) refuse("{}: no B-block is small enough to be transposed", stack.name);
  return {blocks.begin(), blocks.end()};
}

bool is_scattered(const Job& job, const std::string& locality) {
  return locality.empty() ? job.counts.has_value() : locality == "scattered";
}

}  // namespace

void JobOptions::add_to(CommandLine& command_line) {
  StackOptions::add_to(command_line, "Shapes, files of shapes, or REPEATS SIZE MxNxK [C A B] as for DBCSR's benchmark");
  command_line.option("--profile", "FILE", profiles, "Usage profiles, whose shapes are measured and weighted");
  command_line.choice("--locality", locality, {"real", "scattered"}, "Stacks like DBCSR's (default), or random blocks");
  command_line.flag("--transpose", transpose, "Measure in-place transposes of MxN blocks in place of products");
  command_line.option("--repeats", repeats, "Timed rounds (default 7)");
}

std::vector<Job> JobOptions::read_jobs() const {
  const std::vector<Shape> listed = listed_shapes();
  std::vector<Job> jobs = read_arguments(*this);
  const auto add = [&](const auto& shapes) {
    for (const Shape shape : shapes) jobs.push_back({shape});
  };
  check_repeats(repeats);
  if (!transpose) check_stack_size(size);
  if (!profiles.empty()) std::ranges::move(jobs_in_profiles(*this), std::back_inserter(jobs));
  for (const Job& job : jobs) {
    check_repeats(repeats_of(job));
    if (!transpose) check_stack_size(job.size);
  }
  add(listed);
  for (const std::string& path : stack_files) {
    Stack stack = read_stack(path);
    if (transpose) {
      add(blocks_of_b(stack));
    } else {
      jobs.push_back({{}, std::move(stack)});
    }
  }
  if (jobs.empty()) add(kUsualShapes);
  return jobs;
}

void JobOptions::check(const Job& job, const DeviceInfo& device) const {
  if (job.recorded) return check_array(device, element_type(), job.recorded->longest_array());
  const auto [m, n, k] = job.shape;
  if (transpose) {
    TransposeCase::check_size(m, n, size_of(job));
    return check_array(device, element_type(), long{m} * n * size_of(job));
  }
  // Making the stack takes time, so it is made here only if an upper bound on its arrays is past a limit.
  const BlockCounts counts = job.counts.value_or(BlockCounts());
  const double blocks = std::max({2.0 * size_of(job) + 100, 10.0 * counts.c, 1.0 * counts.a, 1.0 * counts.b});
  const double elements = blocks * std::max({m * n, m * k, k * n});
  if (elements > std::min<double>(kLongestArray, static_cast<double>(device.largest_allocation) / 16))
    check_array(device, element_type(), stack_of(job).longest_array());
}

std::unique_ptr<Case> JobOptions::case_of(Stream& stream, const Job& job) const {
  if (transpose) return std::make_unique<TransposeCase>(stream, element_type(), job.shape.m, job.shape.n, size_of(job));
  return std::make_unique<StackCase>(stream, element_type(), stack_of(job));
}

int JobOptions::size_of(const Job& job) const {
  if (job.size > 0) return job.size;
  return size > 0 ? size : usual_stack_size({job.shape.m, job.shape.n, transpose ? 1 : job.shape.k});
}

Stack JobOptions::stack_of(const Job& job) const {
  if (job.recorded) return *job.recorded;
  return is_scattered(job, locality) ? scattered_stack(job.shape, size_of(job), job.counts.value_or(BlockCounts()))
                                     : realistic_stack(job.shape, size_of(job), job.c_run_length);
}

std::string JobOptions::workload_of(const Job& job) const {
  if (transpose || job.recorded) return "";
  if (!is_scattered(job, locality)) return workload_of_c_runs(job.c_run_length);
  const BlockCounts usual = BlockCounts().for_size(size_of(job));
  const auto [c, a, b] = job.counts.value_or(usual).for_size(size_of(job));
  return c == usual.c && a == usual.a && b == usual.b ? "scattered" : formatted("scattered {} {} {}", c, a, b);
}

}  // namespace xs::apps

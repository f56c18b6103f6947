#include "xssmm/jobs.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "cases/stack_case.hpp"
#include "cases/transpose_case.hpp"
#include "io/shapes.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

constexpr std::array<Shape, 7> kUsualShapes = {
    {{5, 5, 5}, {6, 6, 6}, {5, 13, 13}, {13, 13, 13}, {23, 23, 23}, {26, 26, 26}, {32, 32, 32}}};

// REPEATS SIZE M N K C-BLOCKS A-BLOCKS B-BLOCKS; what is left out or 0 has its default.
Shape read_positional_form(JobOptions& options) {
  std::array<int, 8> numbers{};
  if (options.arguments.size() > numbers.size()) refuse("the positional form takes at most {} numbers", numbers.size());
  std::transform(options.arguments.begin(), options.arguments.end(), numbers.begin(), [](const std::string& word) {
    if (*parse_int(word) < 0) refuse("the positional form takes no negative number, such as {}", word);
    return *parse_int(word);
  });
  const auto or_else = [](int value, int otherwise) { return value > 0 ? value : otherwise; };
  options.repeats = or_else(numbers[0], options.repeats);
  options.size = or_else(numbers[1], options.size);
  options.counts = {numbers[5], numbers[6], numbers[7]};
  if (options.locality.empty()) options.locality = "scattered";
  const int m = or_else(numbers[2], 23);
  return checked({m, or_else(numbers[3], m), or_else(numbers[4], m)});
}

std::vector<Shape> read_arguments(JobOptions& options) {
  const auto& arguments = options.arguments;
  if (!arguments.empty() && std::all_of(arguments.begin(), arguments.end(), parse_int))
    return {read_positional_form(options)};
  std::vector<Shape> shapes;
  for (const std::string& argument : arguments) {
    const std::string plain = lowercase(argument);
    const bool is_block = options.transpose && std::count(plain.begin(), plain.end(), 'x') == 1;
    for (const Shape shape : parse_shapes(is_block ? argument + "x1" : argument)) shapes.push_back(shape);
  }
  return shapes;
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

}  // namespace

void JobOptions::add_to(CommandLine& command_line) {
  StackOptions::add_to(command_line, "Shapes, or the numbers REPEATS SIZE M N K [C A B] of DBCSR's benchmark");
  command_line.choice("--locality", locality, {"real", "scattered"}, "Stacks like DBCSR's (default), or random blocks");
  command_line.flag("--transpose", transpose, "Measure in-place transposes of MxN blocks in place of products");
  command_line.option("--repeats", repeats, "Timed rounds (default 7)");
}

std::vector<Job> JobOptions::read_jobs() {
  std::vector<Job> jobs;
  const auto add = [&](const auto& shapes) {
    for (const Shape shape : shapes) jobs.push_back({shape});
  };
  const std::vector<Shape> listed = listed_shapes();
  add(read_arguments(*this));
  check_repeats(repeats);
  if (!transpose) check_stack_size(size);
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
  return size > 0 ? size : usual_stack_size({job.shape.m, job.shape.n, transpose ? 1 : job.shape.k});
}

Stack JobOptions::stack_of(const Job& job) const {
  if (job.recorded) return *job.recorded;
  return locality == "scattered" ? scattered_stack(job.shape, size_of(job), counts)
                                 : realistic_stack(job.shape, size_of(job));
}

}  // namespace xs::apps

#include "cases/stack_case.hpp"

#include <algorithm>
#include <thread>
#include <unordered_map>

#include "runtime/memory/transfer.hpp"
#include "smm/multiply.hpp"
#include "smm/multiply_mixed.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

template <long kParts>
void multiply_on_host(const Product& product, bool transposed, const double* a, const double* b, double* c) {
  const long m = product.m, n = product.n, k = product.k;

  for (long j = 0; j < n; ++j) {
    double* __restrict to = c + kParts * (product.c + j * m);
    for (long p = 0; p < k; ++p) {
      const double* x = a + kParts * (product.a + p * m);
      const double* y = b + kParts * (product.b + (transposed ? p * n + j : j * k + p));
      for (long i = 0; i < kParts * m; i += kParts) {
        to[i] += x[i] * y[0];
        if constexpr (kParts == 2) {
          to[i] -= x[i + 1] * y[1];
          to[i + 1] += x[i] * y[1] + x[i + 1] * y[0];
        }
      }
    }
  }
}

Stack stack_for(const DeviceInfo& device, const smm::Problem& problem, const Target& target) {
  // Enough for a few milliseconds: longer calls would only mean fewer trials.
  const double max_multiply_adds = device.kind == DeviceKind::cpu ? 5e7 : 2e9;
  const smm::Shape shape = problem.is_uniform() ? problem.shape : smm::Shape{24, 24, 24};
  const double affordable = std::max(16.0, max_multiply_adds / (1.0 * shape.m * shape.n * shape.k));
  const int wanted = target.size > 0 ? target.size : usual_stack_size(shape);
  const auto size = static_cast<int>(std::min(static_cast<double>(wanted), affordable));
  if (problem.is_uniform())
    return target.stack_file.empty() ? realistic_stack(shape, size, target.c_run_length)
                                     : read_stack(target.stack_file);

  const bool wants_small = problem.kind == smm::StackKind::mixed_small;
  Stack stack =
      target.stack_file.empty() ? usual_mixed_stack(problem.kind, std::max(200, size)) : read_stack(target.stack_file);
  if (wants_small)
    std::erase_if(stack.products, [&](const Product& p) { return smm::size_class(p.m, p.n) != problem.kind; });
  return stack;
}

}  // namespace

StackCase::StackCase(Stream& stream, ElementType type, Stack stack, std::optional<smm::Problem> problem)
    : CaseOn(stream, {"smm", std::string(name_of(type)), stack.name, std::ssize(stack.products)}),
      type_(type),
      stack_(std::move(stack)) {
  int a_length = 0, b_length = 0, c_length = 0;
  std::vector<int> offsets;
  smm::StackKind kind = smm::StackKind::mixed_small;
  for (const Product& p : stack_.products) {
    a_length = std::max(a_length, p.a + p.m * p.k);
    b_length = std::max(b_length, p.b + p.k * p.n);
    c_length = std::max(c_length, p.c + p.m * p.n);
    offsets.insert(offsets.end(), {p.a, p.b, p.c});
    kind = std::max(kind, smm::size_class(p.m, p.n));
  }
  const std::vector<double> a = random_values(type, static_cast<std::size_t>(a_length), 1);
  const std::vector<double> b = random_values(type, static_cast<std::size_t>(b_length), 2);
  expected_ = random_values(type, static_cast<std::size_t>(c_length), 3);
  a_.emplace(stream, type, a);
  b_.emplace(stream, type, b);
  initial_c_.emplace(stream, type, expected_);
  c_.emplace(stream, type, expected_);
  const auto shape = stack_.shape();
  if (!problem && shape) problem = uniform_problem(type, *shape);
  problem_ = problem.value_or(smm::Problem{type, kind});
  if (problem_.is_uniform()) {
    entries_.emplace(stream, offsets);
  } else if (problem) {
    // The host's copy takes as long as the kernel, and would hide the differences between candidates.
    std::vector<int> entries;
    for (const Product& p : stack_.products) entries.insert(entries.end(), {p.m, p.n, p.k, p.a, p.b, p.c});
    entries_.emplace(stream, entries);
  }
  add_products_on_host(a, b);
  count_work();
}

// Each C-block belongs to one thread, by a hash of its offset. Neighbours share a thread, as they share cache lines.
void StackCase::add_products_on_host(const std::vector<double>& a, const std::vector<double>& b) {
  const auto on_host = is_complex(type_) ? multiply_on_host<2> : multiply_on_host<1>;
  const smm::Problem& problem = problem_;
  const unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  std::vector<std::jthread> threads;
  for (unsigned owner = 0; owner < count; ++owner) {
    threads.emplace_back([&, owner] {
      for (const Product& p : stack_.products) {
        if ((static_cast<unsigned>(p.c) / 512 * 0x9E3779B1U >> 16U) % count != owner) continue;
        on_host(p, problem.is_uniform() ? problem.b_transposed : is_b_transposed(p.n, p.k), a.data(), b.data(),
                expected_.data());
      }
    });
  }
}

void StackCase::count_work() {
  std::unordered_map<int, double> a_blocks, b_blocks, c_terms;
  double elements = 0;
  double longest_sum = 0;
  for (const Product& p : stack_.products) {
    work_.flops += flops_per_multiply_add(type_) * p.m * p.n * p.k;
    if (a_blocks.try_emplace(p.a).second) elements += 1.0 * p.m * p.k;
    if (b_blocks.try_emplace(p.b).second) elements += 1.0 * p.k * p.n;
    if (c_terms.try_emplace(p.c).second) elements += 2.0 * p.m * p.n;
    longest_sum = std::max(longest_sum, c_terms[p.c] += p.k * parts_of(type_));
  }
  work_.bytes =
      elements * static_cast<double>(size_of(type_)) + 3.0 * sizeof(int) * static_cast<double>(stack_.products.size());
  tolerance_ = sum_tolerance(type_, longest_sum);
}

void StackCase::run() {
  const smm::Operands operands{a_->view(), b_->view(), c_->view()};
  const auto size = static_cast<int>(stack_.products.size());
  const auto plan = kernels().get(problem_);
  if (problem_.is_uniform()) return smm::multiply(stream_, *plan, {entries_->view(), size, 0}, operands);
  smm::MixedStack products{.entries = &stack_.products.front().m, .size = size, .transposed_up_to = kTransposedUpTo};
  if (entries_) products.on_device = entries_->view();
  smm::multiply_mixed(stream_, *plan, products, operands);
}

Check StackCase::check() {
  copy(stream_, initial_c_->view(), c_->view(), c_->bytes());
  run();
  const double error =
      comparison_ ? comparison_->relative_error(*c_) : relative_error(c_->download(stream_), expected_);
  Check result{error, error <= tolerance_};
  result.choices.push_back(kernels().get(problem_)->choice());
  return result;
}

Cases StackCase::self_tests(Stream& stream, ElementType type) {
  constexpr int kSize = 300;
  const auto make = [&](Stack stack) { return std::make_unique<StackCase>(stream, type, std::move(stack)); };
  Cases cases = cases_of(make(realistic_stack({13, 9, 23}, kSize)), make(mixed_stack({1, 5, 13, 26, 81}, kSize)));
  // B is not transposed here. One type is enough for that, since each shape costs a compilation.
  if (type == ElementType::real8) cases.push_back(make(realistic_stack({35, 83, 6}, kSize)));
  return cases;
}

std::unique_ptr<StackCase> StackCase::for_tuning(Stream& stream, const smm::Problem& problem, const Target& target) {
  auto made =
      std::make_unique<StackCase>(stream, problem.type, stack_for(stream.device().info(), problem, target), problem);
  made->compare_on_device();
  return made;
}

void StackCase::check_target(const DeviceInfo& device, const smm::Problem& problem, const Target& target) {
  // Making a stack takes time, and with smaller blocks it is far below any limit.
  constexpr int kLargeExtent = 200;
  if (target.stack_file.empty() && std::max({problem.shape.m, problem.shape.n, problem.shape.k}) < kLargeExtent) return;
  check_array(device, problem.type, stack_for(device, problem, target).longest_array());
}

std::vector<Parameters> StackCase::neighbours(const Variant<smm::Stacks>& variant, const DeviceInfo& device,
                                              const smm::Problem& problem) {
  constexpr std::size_t kMaxNeighbours = 3;  // each costs a compilation before the search proper begins
  std::vector<Parameters> nearest;
  for (const smm::Neighbour& neighbour : smm::tuned_neighbours(variant, device, problem)) {
    if (nearest.size() < kMaxNeighbours) nearest.push_back(neighbour.choice.parameters);
  }
  return nearest;
}

void check_array(const DeviceInfo& device, ElementType type, long elements) {
  const std::size_t bytes = static_cast<std::size_t>(elements) * size_of(type);
  if (bytes > device.largest_allocation) {
    refuse("the stack needs an array of {}, but {} allocates at most {}", describe_bytes(bytes), device.name,
           describe_bytes(device.largest_allocation));
  }
}

}  // namespace xs::apps

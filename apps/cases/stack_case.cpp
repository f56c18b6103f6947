#include "cases/stack_case.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>
#include <unordered_map>

#include "runtime/memory/transfer.hpp"
#include "smm/multiply.hpp"
#include "smm/multiply_mixed.hpp"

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

}  // namespace

StackCase::StackCase(Stream& stream, ElementType type, Stack stack, std::optional<smm::Problem> problem)
    : stream_(stream), type_(type), stack_(std::move(stack)) {
  int a_length = 0, b_length = 0, c_length = 0;
  std::vector<int> offsets;
  for (const Product& p : stack_.products) {
    a_length = std::max(a_length, p.a + p.m * p.k);
    b_length = std::max(b_length, p.b + p.k * p.n);
    c_length = std::max(c_length, p.c + p.m * p.n);
    offsets.insert(offsets.end(), {p.a, p.b, p.c});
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
  if (problem && problem->is_uniform()) {
    problems_ = {*problem};
    offsets_view_ = offsets_.emplace(stream.device(), offsets.size() * sizeof(int)).view();
    upload(stream, offsets.data(), offsets_view_, offsets_view_.size);
  } else {
    problems_ = {{type, smm::StackKind::mixed_small}, {type, smm::StackKind::mixed_large}};
  }
  add_products_on_host(a, b);
  count_work();
}

// Each C-block belongs to one thread.
void StackCase::add_products_on_host(const std::vector<double>& a, const std::vector<double>& b) {
  const auto on_host = is_complex(type_) ? multiply_on_host<2> : multiply_on_host<1>;
  const smm::Problem& problem = problems_.front();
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
  double most_terms = 0;
  for (const Product& p : stack_.products) {
    flops_ += flops_per_multiply_add(type_) * p.m * p.n * p.k;
    if (a_blocks.try_emplace(p.a).second) elements += 1.0 * p.m * p.k;
    if (b_blocks.try_emplace(p.b).second) elements += 1.0 * p.k * p.n;
    if (c_terms.try_emplace(p.c).second) elements += 2.0 * p.m * p.n;
    most_terms = std::max(most_terms, c_terms[p.c] += p.k * parts_of(type_));
  }
  distinct_bytes_ =
      elements * static_cast<double>(size_of(type_)) + 3.0 * sizeof(int) * static_cast<double>(stack_.products.size());
  const double epsilon =
      is_double(type_) ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  tolerance_ = 8 * epsilon * std::sqrt(1 + most_terms);
}

void StackCase::multiply(const Plans& plans) {
  const smm::Operands operands{a_->view(), b_->view(), c_->view()};
  const auto size = static_cast<int>(stack_.products.size());
  if (offsets_) return smm::multiply(stream_, *plans.at(0), {offsets_view_, size, 0}, operands);
  const smm::HostStack products{
      .entries = &stack_.products.front().m, .size = size, .transposed_up_to = kTransposedUpTo};
  smm::multiply_mixed(stream_, *plans.at(0), *plans.at(1), products, operands);
}

double StackCase::error(const Plans& plans) {
  copy(stream_, initial_c_->view(), c_->view(), c_->bytes());
  multiply(plans);
  return relative_error(c_->download(stream_), expected_);
}

double StackCase::error_on_device(const Plans& plans) {
  if (!comparison_) comparison_ = std::make_unique<DeviceComparison>(stream_, type_, expected_);
  copy(stream_, initial_c_->view(), c_->view(), c_->bytes());
  multiply(plans);
  return comparison_->relative_error(*c_);
}

}  // namespace xs::apps

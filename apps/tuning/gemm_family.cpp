// A class of products is tuned on one shape of it, with neither operand transposed: the kernel then reads one along
// its columns and one along its rows.
#include <algorithm>
#include <complex>
#include <limits>
#include <map>
#include <random>

#include "blas/blas.hpp"
#include "blas/kernels.hpp"
#include "cases/device_values.hpp"
#include "cases/timing.hpp"
#include "cli/tool.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/usage_error.hpp"
#include "tuning/family.hpp"

namespace xs::apps {
namespace {

using GemmProblem = blas::Gemm::Problem;
using blas::Index;
using blas::SizeClass;

GemmProblem problem_of(const Target& target) {
  const auto type = parse_type(target.type);
  const auto problem = type ? blas::Gemm::parse(*type, target.problem) : std::nullopt;
  if (!problem) refuse("there is nothing to tune for gemm {}", target.name());
  return *problem;
}

const Variant<blas::Gemm>& variant_of(const DeviceInfo& device, const Target& target) {
  const GemmProblem problem = problem_of(target);
  require_usable(device, problem.type);
  return *rank_variants<blas::Gemm>(device, problem, target.forced_variant).at(0);
}

Description describe_products(const DeviceInfo& device, const Target& target) {
  const GemmProblem problem = problem_of(target);
  const Variant<blas::Gemm>& variant = variant_of(device, target);
  return {std::string(variant.name),
          variant.space(device, problem),
          "",
          [&variant, &device, problem](const Parameters& p) { return variant.is_worth_tuning(device, problem, p); },
          variant.defaults(device, problem),
          candidates_for<blas::Gemm>(device, problem, variant.name).front().parameters};
}

struct Shape {
  Index m, n, k;
};

Shape shape_for(const DeviceInfo& device, const GemmProblem& problem) {
  const bool is_cpu = device.kind == DeviceKind::cpu;
  if (problem.size == SizeClass::small) return is_cpu ? Shape{512, 32, 256} : Shape{4096, 32, 1024};
  if (problem.size == SizeClass::medium) return is_cpu ? Shape{192, 192, 192} : Shape{1024, 1024, 1024};
  return is_cpu ? Shape{1024, 768, 512} : Shape{4096, 4096 / parts_of(problem.type), 2048};
}

class ProductTestbed final : public Testbed {
 public:
  ProductTestbed(Device& device, const Target& target)
      : device_(device),
        problem_(problem_of(target)),
        shape_(shape_for(device.info(), problem_)),
        variant_(variant_of(device.info(), target)),
        stream_(device, "tuning") {}

  void compile(const Parameters& parameters) override {
    const blas::OperandForm form{.b_by_rows = true, .is_aligned = true};
    device_.programs().get(variant_.recipe(device_.info(), {problem_.type, problem_.size, form}, parameters).source);
  }

  // The host could not afford the whole product, so the reference is the device's, which the host samples.
  Load prepare() override {
    const ElementType type = problem_.type;
    const auto [m, n, k] = shape_;
    const std::vector<double> a = random_values(type, static_cast<std::size_t>(m * k), 1),
                              b = random_values(type, static_cast<std::size_t>(k * n), 2);
    a_.emplace(*stream_, type, a);
    b_.emplace(*stream_, type, b);
    c_.emplace(*stream_, type, std::vector<double>(static_cast<std::size_t>(m * n * parts_of(type))));
    call_ = {blas::Routine::gemm,
             1,
             blas::Matrix::column_major(a_->view(), type, m, k, m),
             blas::Matrix::column_major(b_->view(), type, k, n, k),
             0,
             blas::Matrix::column_major(c_->view(), type, m, n, m)};
    blas::run(*stream_, kernels_for(variant_.defaults(device_.info(), problem_)), call_);
    const std::vector<double> expected = c_->download(*stream_);
    if (!(sampled_error(a, b, expected) <= tolerance()))
      throw std::runtime_error("the default parameters give a wrong product");
    comparison_.emplace(*stream_, type, expected);
    return {m, call_.flops(), static_cast<double>(a_->bytes() + b_->bytes() + c_->bytes())};
  }

  Check check(const Parameters& parameters) override {
    fill(*stream_, c_->view(), c_->bytes(), 0xFF);  // NaN in either precision
    blas::run(*stream_, kernels_for(parameters), call_);
    const double error = comparison_->relative_error(*c_);
    return {error, error <= tolerance()};
  }

  double time(const Parameters& parameters, int calls) override {
    blas::Kernels& kernels = kernels_for(parameters);
    return time_round(
        *stream_, [&] { blas::run(*stream_, kernels, call_); }, calls);
  }

 private:
  [[nodiscard]] double tolerance() const {
    return 4 * std::sqrt(static_cast<double>(shape_.k)) * (is_double(problem_.type) ? 0x1p-53 : 0x1p-24);
  }

  [[nodiscard]] double sampled_error(const std::vector<double>& a, const std::vector<double>& b,
                                     const std::vector<double>& c) const {
    const Index parts = parts_of(problem_.type);
    const auto at = [&](const std::vector<double>& values, Index index) {
      const double* first = &values[static_cast<std::size_t>(index * parts)];
      return std::complex<long double>(first[0], parts == 2 ? first[1] : 0);
    };
    std::mt19937 random(1);
    std::vector<double> actual, expected;
    for (int sample = 0; sample < 200; ++sample) {
      const auto index = static_cast<Index>(random()) % (shape_.m * shape_.n);
      std::complex<long double> sum = 0;
      for (Index p = 0; p < shape_.k; ++p)
        sum += at(a, index % shape_.m + p * shape_.m) * at(b, p + index / shape_.m * shape_.k);
      actual.insert(actual.end(), {static_cast<double>(at(c, index).real()), static_cast<double>(at(c, index).imag())});
      expected.insert(expected.end(), {static_cast<double>(sum.real()), static_cast<double>(sum.imag())});
    }
    return relative_error(actual, expected);
  }

  blas::Kernels& kernels_for(const Parameters& parameters) {
    return kernels_.try_emplace(parameters, device_, Preference::only(std::string(variant_.name), parameters))
        .first->second;
  }

  Device& device_;
  GemmProblem problem_;
  Shape shape_;
  const Variant<blas::Gemm>& variant_;
  ScopedStream stream_;
  std::optional<DeviceValues> a_, b_, c_;
  blas::Call call_;
  std::optional<DeviceComparison> comparison_;
  std::map<Parameters, blas::Kernels> kernels_;
};

}  // namespace

Family gemm_family() {
  return {describe_products,
          [](Device& device, const Target& target) { return std::make_unique<ProductTestbed>(device, target); }};
}

}  // namespace xs::apps

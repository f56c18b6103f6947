#pragma once

#include <array>
#include <complex>
#include <string>
#include <vector>

#include "blas/arguments.hpp"
#include "blas/kernels.hpp"
#include "cases/case.hpp"
#include "cases/device_values.hpp"

namespace xs::apps {

// A column-major GEMM. A complex element is two values.
struct GemmProblem {
  std::string name;
  blas::Arguments arguments;
  std::array<std::vector<double>, 3> arrays{};  // A, B and C; C may be left empty if beta is 0
};

// C = A B, without padding.
blas::Arguments plain_product(ElementType type, blas::Index m, blas::Index n, blas::Index k);
// The bytes of the largest matrix that the host and the device can hold three of.
std::size_t room_for_a_matrix(const DeviceInfo& device);
// Uniform in (-1, 1) with full mantissas, each times a random power of two from 2^-spread to 1.
GemmProblem random_problem(const blas::Arguments& arguments, int spread = 0);

// A dense product. The host computes samples of the result, in higher precision.
class GemmCase : public CaseOn<blas::Kernels> {
 public:
  GemmCase(Stream& stream, GemmProblem problem, blas::Index max_samples = blas::Index{1} << 18U);

  void run() override;
  // Its tolerance is for the data of random_problem() without a spread.
  Check check() override;

  [[nodiscard]] const GemmProblem& problem() const { return problem_; }
  [[nodiscard]] const blas::Call& call() const { return call_; }
  [[nodiscard]] std::size_t samples() const { return exact_.size(); }
  // Runs once from the original C, or from NaN if beta is 0. Returns the new C.
  std::vector<double> multiply();
  // The largest |C - exact| / (|alpha||A||B| + |beta||C|) over the samples; infinite for a wrong NaN or Inf.
  [[nodiscard]] double error_of(const std::vector<double>& c) const;

  static constexpr std::string_view kSubject = "the dense matrix product, for classes of sizes or for shapes MxNxK";
  static constexpr std::array kUsualProblems = {"large", "medium", "small"};
  static Cases self_tests(Stream& stream, ElementType type);
  static std::unique_ptr<GemmCase> for_tuning(Stream& stream, const blas::Gemm::Problem& problem, const Target& target);
  static void check_target(const DeviceInfo& device, const blas::Gemm::Problem& problem, const Target& target);
  // What the library asks its selector for when the case of for_tuning() runs.
  static blas::Gemm::Problem as_launched(blas::Gemm::Problem problem);

 private:
  struct Sample {
    std::size_t at;
    std::complex<long double> value;
    long double magnitude;
  };

  void take_samples(blas::Index max_samples);
  void reset_and_run();
  [[nodiscard]] double tolerance() const;

  GemmProblem problem_;
  std::array<DeviceValues, 3> on_device_;
  blas::Call call_;
  std::vector<Sample> exact_;
  std::optional<DeviceComparison> comparison_;
};

}  // namespace xs::apps

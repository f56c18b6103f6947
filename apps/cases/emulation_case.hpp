// An FP64 product on the device, with a reference in higher precision, for judging emulated against native GEMM.
#pragma once

#include <array>
#include <complex>
#include <string>
#include <vector>

#include "blas/arguments.hpp"
#include "cases/device_values.hpp"
#include "cases/measurement.hpp"
#include "ozaki/ozaki.hpp"
#include "runtime/device/device_info.hpp"

namespace xs::apps {

// A column-major GEMM. A complex element is two values.
struct GemmProblem {
  std::string name;
  blas::Arguments arguments;
  std::array<std::vector<double>, 3> arrays{};  // A, B and C; C may be left empty if beta is 0
};

// C = A B, without padding.
blas::Arguments plain_product(ElementType type, blas::Index m, blas::Index n, blas::Index k);
// The largest matrix that the host and the device can hold three of.
std::size_t room_for_a_matrix(const DeviceInfo& device);
// Uniform in (-1, 1) with full mantissas, each times a random power of two from 2^-spread to 1.
GemmProblem random_problem(const blas::Arguments& arguments, int spread);

inline constexpr const char* kEmulationVariants = "wgmma, mma, xmx, portable or cpu";
// Of --variant, or empty. Throws if the device cannot emulate, or not so.
std::string emulation_variant(const std::string& forced, const DeviceInfo& device);

struct EmulationResult {
  Measurement measurement;
  ozaki::Report report;
};

class EmulationCase {
 public:
  EmulationCase(Stream& stream, GemmProblem problem);

  [[nodiscard]] const GemmProblem& problem() const { return problem_; }
  [[nodiscard]] const blas::Call& call() const { return call_; }
  [[nodiscard]] std::size_t samples() const { return exact_.size(); }

  // From the original C, or from NaN if beta is 0. Returns the new C.
  std::vector<double> multiply(const ozaki::Options& options, ozaki::Report& report);
  // The largest |C - exact| / (|alpha||A||B| + |beta||C|) over the samples; infinite for a wrong NaN or Inf.
  [[nodiscard]] double error_of(const std::vector<double>& c) const;
  // Checks one result against its error bound, and times the call.
  EmulationResult measure(const ozaki::Options& options, TimingEffort effort);

 private:
  using Wide = std::complex<long double>;
  struct Sample {
    std::size_t at;
    Wide value;
    long double magnitude;
  };

  void take_samples();

  Stream& stream_;
  GemmProblem problem_;
  std::array<DeviceValues, 3> on_device_;
  blas::Call call_;
  std::vector<Sample> exact_;
};

}  // namespace xs::apps

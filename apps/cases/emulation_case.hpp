#pragma once

#include "cases/gemm_case.hpp"
#include "ozaki/ozaki.hpp"

namespace xs::apps {

// An FP64 product by one of Ozaki's schemes, or natively, judged by the error bound of what ran.
class EmulationCase : public GemmCase {
 public:
  EmulationCase(Stream& stream, GemmProblem problem, ozaki::Options chosen = {})
      : GemmCase(stream, std::move(problem)), options(std::move(chosen)) {}

  void prefer(const Preference& preference) override;
  void run() override;
  // Afterwards, work() names the method that ran, and its size is the count of slices or moduli.
  Check check() override;

  static constexpr std::array kTypes = {ElementType::real8, ElementType::complex8};
  static Cases self_tests(Stream& stream, ElementType type);

  ozaki::Options options;
  ozaki::Report report;  // of the latest check() or multiply()

 private:
  bool must_emulate_ = false;
};

}  // namespace xs::apps

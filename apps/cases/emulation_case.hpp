#pragma once

#include "cases/gemm_case.hpp"
#include "ozaki/crossover.hpp"
#include "ozaki/ozaki.hpp"
#include "ozaki/product.hpp"

namespace xs::apps {

// An FP64 product by one of Ozaki's schemes, or natively, judged by the error bound of what ran.
class EmulationCase : public GemmCase {
 public:
  EmulationCase(Stream& stream, GemmProblem problem, ozaki::Options chosen = {})
      : GemmCase(stream, std::move(problem)), options(std::move(chosen)) {}

  void prefer(const Preference& preference) override { options.preference = preference; }
  void run() override;
  // Afterwards, work() names the method that ran, and its size is the count of slices or moduli. If the preference is
  // exclusive, a native result counts as wrong.
  Check check() override;
  // Of the latest check().
  [[nodiscard]] const ozaki::Report& report() const { return report_; }

  static constexpr std::array kTypes = {ElementType::real8, ElementType::complex8};
  static Cases self_tests(Stream& stream, ElementType type);
  static std::string validate_entry(const ParameterEntry& entry) { return ozaki::validate_entry(entry); }

  ozaki::Options options;

 private:
  ozaki::Report latest_, report_;
};

}  // namespace xs::apps

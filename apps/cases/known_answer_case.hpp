#pragma once

#include "cases/case.hpp"

namespace xs::apps {

// For a family whose kernels only frame the user's own code, and so have no operands to draw at random. It repeats the
// family's first-use check, whose verdict the library would otherwise take from its cache.
template <class F, typename F::Problem... kProblems>
class KnownAnswerCase : public CaseOn<Selector<F>> {
 public:
  KnownAnswerCase(Stream& stream, const typename F::Problem& problem)
      : CaseOn<Selector<F>>(stream, {std::string(F::kName), "s", full_name<F>(problem)}), problem_(problem) {}

  void run() override { wrong_ = F::check(this->stream_, *this->kernels().get(problem_)); }

  Check check() override {
    run();
    return {wrong_.empty() ? 0.0 : 1.0, wrong_.empty()};
  }

  static constexpr std::array kTypes = {ElementType::real4};
  static Cases self_tests(Stream& stream, ElementType /*type*/) {
    return cases_of(std::make_unique<KnownAnswerCase>(stream, kProblems)...);
  }

 private:
  typename F::Problem problem_;
  std::string wrong_;
};

}  // namespace xs::apps

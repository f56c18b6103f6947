#include "cases/device_values.hpp"
#include "cases/family.hpp"
#include "toy/toy.hpp"

namespace xs::test {
namespace {

class ToyCase : public apps::CaseOn<Selector<Toy>> {
 public:
  ToyCase(Stream& stream, const Toy::Problem& problem)
      : CaseOn(stream, {"toy", std::string(name_of(problem.type)), problem.name, kCount, 2 * kCount}),
        problem_(problem),
        values_(apps::random_values(problem.type, kCount, 1)),
        in_(stream, problem.type, values_),
        out_(stream, problem.type, values_) {}

  void run() override { kernels().get(problem_)->launch(stream_, in_.view(), out_.view(), kCount); }

  apps::Check check() override {
    std::vector<double> expected = values_;
    for (double& value : expected) value = 2 * value + 1;
    out_.poison(stream_);
    run();
    const double error = apps::relative_error(out_.download(stream_), expected);
    return {error, error <= apps::unit_roundoff(problem_.type), {kernels().get(problem_)->choice}};
  }

  // A real Case does not override this. These times are made up, so that the tests know the winner.
  double time(int /*calls*/) override {
    const auto plan = kernels().get(problem_);
    const Parameters& p = plan->choice.parameters;
    if (problem_.name == "noisy") return p.at("x") == 5 && ++timings_[p] <= 4 ? 0.5e-4 : 1e-4;
    if (plan->is_fault(3, 1)) return 1e-6;
    return 1e-4 * (10 + std::abs(p.at("x") - 4) + std::abs(p.at("y") - 3) + std::abs(p.at("z") - 2));
  }

  static constexpr std::array kTypes = {ElementType::real4, ElementType::real8};
  static constexpr std::string_view kSubject = "the toy";
  static constexpr std::array kUsualProblems = {"plain"};

  static apps::Cases self_tests(Stream& stream, ElementType type) {
    return apps::cases_of(std::make_unique<ToyCase>(stream, Toy::Problem{type}));
  }

  static std::unique_ptr<ToyCase> for_tuning(Stream& stream, const Toy::Problem& problem, const apps::Target& /*any*/) {
    return std::make_unique<ToyCase>(stream, problem);
  }

 private:
  static constexpr int kCount = 1000;

  Toy::Problem problem_;
  std::vector<double> values_;
  apps::DeviceValues in_, out_;
  std::map<Parameters, int> timings_;
};

[[maybe_unused]] const apps::Family& kToy = apps::families().emplace_back(apps::make_family<Toy, ToyCase>());

}  // namespace
}  // namespace xs::test

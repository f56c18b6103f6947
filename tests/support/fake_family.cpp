#include "support/fake_family.hpp"

#include <unistd.h>

#include <csignal>

#include "runtime/error.hpp"

namespace xs::test {
namespace {

class FakeTestbed final : public apps::Testbed {
 public:
  explicit FakeTestbed(std::string problem) : problem_(std::move(problem)) {}

  void compile(const Parameters& parameters) override {
    if (problem_ == "slow") ::usleep(200000);
    if (is_fault(parameters, 2, 2)) fail(Status::build, "it does not compile");
  }

  apps::Load prepare() override { return {1, 1e6, 1e3}; }

  Check check(const Parameters& parameters) override {
    while (is_fault(parameters, 2, 1)) ::pause();
    if (is_fault(parameters, 1, 2)) std::raise(SIGKILL);
    return {0, !is_fault(parameters, 3, 1)};
  }

  double time(const Parameters& parameters, int /*calls*/) override {
    if (problem_ == "noisy") return parameters.at("x") == 5 && ++timings_[parameters] <= 4 ? 0.5e-4 : 1e-4;
    if (is_fault(parameters, 3, 1)) return 1e-6;
    return 1e-4 * (10 + std::abs(parameters.at("x") - 4) + std::abs(parameters.at("y") - 3) +
                   std::abs(parameters.at("z") - 2));
  }

 private:
  [[nodiscard]] bool is_fault(const Parameters& parameters, int x, int y) const {
    return problem_ == "faulty" && parameters.at("x") == x && parameters.at("y") == y;
  }

  std::string problem_;
  std::map<Parameters, int> timings_;
};

}  // namespace

apps::Family fake_family() {
  const auto describe = [](const DeviceInfo& /*device*/, const apps::Target& /*target*/) {
    const Parameters defaults = {{"x", 1}, {"y", 1}, {"z", 1}};
    return apps::Description{"fake",   {{"x", values_up_to(6)}, {"y", values_up_to(6)}, {"z", values_up_to(3)}},
                             "z",      [](const Parameters& /*any*/) { return true; },
                             defaults, defaults};
  };
  return {describe,
          [](Device& /*device*/, const apps::Target& target) { return std::make_unique<FakeTestbed>(target.problem); }};
}

}  // namespace xs::test

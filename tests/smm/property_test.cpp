// Each new shape costs a compilation, so the quick run draws few, and other ones whenever a kernel has changed.
// XS_TEST_SEED chooses yet others, and a failure prints the seed.
#include <rapidcheck.h>

#include "runtime/error.hpp"
#include "runtime/program/embedded_files.hpp"
#include "support/process.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

std::size_t seed_of_kernels() {
  std::string all;
  for (const auto& [path, text] : embedded_files()) all += path.starts_with("kernels/smm/") ? text : "";
  return std::stoul(fingerprint(all), nullptr, 16);
}

class Property : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] static const Variant<smm::Stacks>& variant() { return variant_named(GetParam()); }

  static void holds(int quick_cases, const std::function<void()>& property) {
    rc::detail::TestParams effort;
    const char* seed = std::getenv("XS_TEST_SEED");
    effort.seed = seed != nullptr ? std::stoul(seed) : seed_of_kernels();
    effort.maxSuccess = is_full_run() ? 8 * quick_cases : quick_cases;
    effort.disableShrinking = true;
    const auto result = rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata(), effort);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << "XS_TEST_SEED=" << effort.seed << ": " << message.str();
  }
};

int between(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }

template <class List>
auto one_of(const List& list) {
  return list[between(0, static_cast<int>(list.size()) - 1)];
}

int any_extent() { return between(1, one_of(std::array{8, 32, 32, 100})); }
smm::Shape any_shape() { return {any_extent(), any_extent(), any_extent()}; }
int any_layout() { return one_of(std::array{0, 20, 80, 80, smm::kLargestExtent}); }

void add_any_products(Blocks& blocks, int most) {
  const smm::Shape shape = any_shape();
  const int count = between(1, std::clamp(20000000 / (shape.m * shape.n * shape.k), 1, most));
  blocks.add_products(shape, count, between(1, std::min(count, 50)));
}

// Every point must compile and launch, unless its work-group needs more registers than a GPU has. Such a point is not
// one that the tuner would try, and is drawn again.
smm::StackPlan any_plan(const Variant<smm::Stacks>& variant, const smm::Problem& problem) {
  const DeviceInfo& info = device().info();
  for (;;) {
    Parameters parameters;
    for (const auto& [name, values] : variant.space(info, problem)) parameters[name] = one_of(values);
    const bool may_be_too_large = info.kind != DeviceKind::cpu && parameters.at("group") > 256;
    if (may_be_too_large && !variant.is_worth_tuning(info, problem, parameters)) continue;
    RC_LOG() << describe(problem) << ' ' << name_of(problem.type) << ' ' << describe(parameters) << '\n';
    return plan_of(variant, problem, parameters);
  }
}

void require(const testing::AssertionResult& result) {
  if (!result) RC_FAIL(result.message());
}

TEST_P(Property, AnyShapeIsRightWithTheDefaults) {
  holds(5, [] {
    Blocks blocks(one_of(kElementTypes), any_layout(), between(0, 1000000));
    add_any_products(blocks, 8000);
    if (between(0, 1) == 1) blocks.shuffle();
    require(blocks.matches(run_uniform(variant(), blocks)));
  });
}

TEST_P(Property, AnyParametersAreRight) {
  holds(8, [] {
    Blocks blocks(one_of(kElementTypes), any_layout(), between(0, 1000000));
    add_any_products(blocks, 8000);
    auto plan = any_plan(variant(), uniform_problem(blocks));
    require(blocks.matches(run_uniform(plan, blocks)));
  });
}

TEST_P(Property, AnyMixedStackIsRight) {
  holds(25, [] {
    Blocks blocks(one_of(kElementTypes), any_layout(), between(0, 1000000));
    for (int shapes = between(1, 12); shapes > 0; --shapes) add_any_products(blocks, 20);
    if (between(0, 1) == 1) blocks.shuffle();
    require(blocks.matches(run_mixed(variant(), blocks)));
  });
}

TEST_P(Property, AnyParametersAreRightOnAMixedStack) {
  holds(4, [] {
    Blocks blocks(one_of(kElementTypes), any_layout(), between(0, 1000000));
    for (int shapes = 0; shapes < 12; ++shapes) add_any_products(blocks, 10);
    auto plan = any_plan(variant(), {blocks.type, smm::StackKind::mixed_large});
    require(blocks.matches(run_mixed(plan, blocks)));
  });
}

INSTANTIATE_TEST_SUITE_P(Smm, Property, testing::ValuesIn(runnable_variants()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace xs::test

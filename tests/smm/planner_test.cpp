#include "runtime/error.hpp"
#include "support/process.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const smm::Problem kProblem{ElementType::real8, smm::StackKind::uniform, {5, 13, 5}, true};

// The portable variant with an edit in its source, posing as a vendor's.
class Sabotaged final : public smm::StackVariant {
 public:
  Sabotaged(std::string from, std::string to) : from_(std::move(from)), to_(std::move(to)) {}

  [[nodiscard]] std::string_view name() const override { return "vendor"; }
  [[nodiscard]] std::string unsupported_reason(const DeviceInfo& /*device*/,
                                               const smm::Problem& /*problem*/) const override {
    return "";
  }
  [[nodiscard]] bool is_preferred(const DeviceInfo& /*device*/) const override { return true; }
  [[nodiscard]] ParameterSpace space(const DeviceInfo& device, const smm::Problem& problem) const override {
    return smm::portable_variant().space(device, problem);
  }
  [[nodiscard]] Parameters defaults(const DeviceInfo& device, const smm::Problem& problem) const override {
    return smm::portable_variant().defaults(device, problem);
  }
  [[nodiscard]] std::string_view launch_parameter() const override { return "resident"; }
  [[nodiscard]] bool is_promising(const DeviceInfo& /*device*/, const smm::Problem& /*problem*/,
                                  const Parameters& /*parameters*/) const override {
    return true;
  }
  [[nodiscard]] smm::Recipe recipe(const DeviceInfo& device, const smm::Problem& problem,
                                   const Parameters& parameters) const override {
    smm::Recipe recipe = smm::portable_variant().recipe(device, problem, parameters);
    recipe.source.text.replace(recipe.source.text.find(from_), from_.size(), to_);
    return recipe;
  }

 private:
  std::string from_, to_;
};

void expect_takeover(const Sabotaged& vendor, const char* reason) {
  const std::array<const smm::StackVariant*, 2> family = {&vendor, &smm::portable_variant()};
  smm::Planner planner(device(), family, "");
  testing::internal::CaptureStderr();
  smm::Plan& plan = *planner.plan(kProblem);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(reason));
  EXPECT_EQ(plan.choice().variant, "portable");
  Blocks blocks(kProblem.type, 80, 1);
  blocks.add_products(kProblem.shape, 50, 5);
  EXPECT_TRUE(blocks.matches(run_uniform(plan, blocks)));
}

TEST(Planner, WrongVariantIsReplacedAndReported) {
  expect_takeover({"return a * b + sum;", "return a * a + sum;"}, "failed its first-use check");
}

TEST(Planner, VariantThatDoesNotCompileIsReplacedAndReported) {
  expect_takeover({"return a * b + sum;", "return nonsense;"}, "does not compile");
}

TEST(Planner, VariantThatDoesNotLaunchIsReplacedAndReported) {
  expect_takeover({"long share AND_EXTENTS) {", "long share, int unset) {"}, "does not run");
}

TEST(Planner, FailsWhenNoVariantIsLeft) {
  const Sabotaged vendor("return a * b + sum;", "return a * a + sum;");
  const smm::StackVariant* const family = &vendor;
  smm::Planner planner(device(), {&family, 1}, "");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT([&] { planner.plan(kProblem); }, ThrowsMessage<Error>(HasSubstr("first-use check")));
  }
}

TEST(Planner, DeviceWithoutFp64DeclinesOnlyTheDoubleTypes) {
  DeviceInfo info = device().info();
  info.has_fp64 = false;
  Device weak(info);
  smm::Planner planner(weak);
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    EXPECT_THAT(
        [&] {
          planner.plan({type, smm::StackKind::mixed_small});
        },
        ThrowsMessage<Error>(HasSubstr("has no FP64")));
  }
  EXPECT_EQ(planner.plan({ElementType::real4, smm::StackKind::mixed_small})->problem().type, ElementType::real4);
}

TEST(Planner, EnvironmentForcesAVariant) {
  if (is_child()) return static_cast<void>(device().state<smm::Planner>().plan(kProblem));
  EXPECT_THAT(rerun({"LIBXSTREAM_VARIANT=Portable", "LIBXSTREAM_VERBOSE=2"}).err, HasSubstr("5x13x5 runs as portable"));
  EXPECT_THAT(rerun({"LIBXSTREAM_VARIANT=fast"}).err,
              HasSubstr("fast is ignored: the variants are tensor, portable, cpu"));
}

}  // namespace
}  // namespace xs::test

#include "select/selector.hpp"

#include "smm/stacks.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const smm::Problem kProblem{ElementType::real8, smm::StackKind::uniform, {5, 13, 5}, true};

TEST(Selector, DeviceWithoutFp64DeclinesOnlyTheDoubleTypes) {
  DeviceInfo info = device().info();
  info.has_fp64 = false;
  Device weak(info);
  Selector<smm::Stacks> selector(weak);
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    const smm::Problem problem{type, smm::StackKind::mixed_small};
    EXPECT_THAT([&] { selector.get(problem); }, ThrowsMessage<Error>(HasSubstr("has no FP64")));
  }
  EXPECT_EQ(selector.get({ElementType::real4, smm::StackKind::mixed_small})->problem().type, ElementType::real4);
}

TEST(Selector, OneFailureOfTheDriverDoesNotDisplaceTheBestChoice) {
  for (const int failures : {1, 2}) {
    std::vector<std::string> tried;
    build_first({{"best", {}, "default"}, {"next", {}, "default"}}, device().info(), "a test",
                [&](const Choice& choice) {
                  tried.push_back(choice.variant);
                  if (std::ssize(tried) <= failures) fail(Status::driver, "a planted fault");
                });
    EXPECT_EQ(tried.back(), failures == 1 ? "best" : "next");
  }
}

TEST(Selector, NoOtherVariantCoversForAnExclusiveOne) {
  DeviceInfo info = device().info();
  info.nvidia_sm = 0;
  Device other_vendor(info);
  Selector<smm::Stacks> selector(other_vendor, Preference::only("tensor"));
  EXPECT_THAT([&] { selector.get(kProblem); }, ThrowsMessage<Error>(HasSubstr("needs an NVIDIA GPU")));
}

TEST(Selector, EnvironmentForcesAVariantInTheFamiliesThatHaveIt) {
  if (is_child()) return static_cast<void>(device().state<Selector<smm::Stacks>>().get(kProblem));
  EXPECT_THAT(rerun({"LIBXSTREAM_VARIANT=Portable", "LIBXSTREAM_VERBOSE=2"}).err, HasSubstr("5x13x5 runs as portable"));
  EXPECT_THAT(rerun({"LIBXSTREAM_VARIANT=fast"}).err,
              testing::ContainsRegex("fast is ignored: the variants are async, cpu, .*portable, tensor"));
  EXPECT_EQ(rerun({"LIBXSTREAM_VARIANT=async"}).err, "");
}

}  // namespace
}  // namespace xs::test

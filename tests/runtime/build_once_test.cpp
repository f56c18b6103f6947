#include "runtime/program/build_once.hpp"

#include "runtime/program/program_cache.hpp"
#include "smm/stacks.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

TEST(BuildOnce, ForgetsWhatWasUsedLongestAgo) {
  BuildOnce<int, int> cache(2);
  std::vector<int> built;
  for (const int key : {1, 2, 1, 3, 1, 2}) {
    EXPECT_EQ(*cache.get(key, [&] { return std::make_unique<int>(built.emplace_back(key)); }), key);
  }
  EXPECT_THAT(built, testing::ElementsAre(1, 2, 3, 2));
}

TEST(BuildOnce, RemembersAFailedBuildButNotALackOfMemory) {
  BuildOnce<Status, int> cache;
  std::map<Status, int> attempts;
  for (const Status status : {Status::build, Status::out_of_memory, Status::build, Status::out_of_memory}) {
    EXPECT_THROW(cache.get(status, [&]() -> std::unique_ptr<int> { fail(status, "{}", ++attempts[status]); }), Error);
  }
  EXPECT_EQ(attempts[Status::build], 1);
  EXPECT_EQ(attempts[Status::out_of_memory], 2);
}

TEST(BuildOnce, GivesUpAfterThreeFailuresOfTheDriver) {
  BuildOnce<int, int> cache;
  int attempts = 0;
  for (int call = 0; call < 5; ++call)
    EXPECT_THROW(cache.get(0, [&]() -> std::unique_ptr<int> { fail(Status::driver, "{}", ++attempts); }), Error);
  EXPECT_EQ(attempts, 3);
}

TEST(ProgramsInMemory, HaveABound) {
  DeviceInfo info = device().info();
  info.max_programs = 2;
  Device small(info);
  const auto plan = [&](int m) {
    return small.state<Selector<smm::Stacks>>().get({ElementType::real8, smm::StackKind::uniform, {m, 5, 5}});
  };
  const std::weak_ptr<smm::StackPlan> first = plan(5);
  plan(6);
  EXPECT_FALSE(first.expired());
  plan(13);
  EXPECT_TRUE(first.expired());
  EXPECT_EQ(small.programs().size(), 2U);
  EXPECT_EQ(plan(5)->problem().shape.m, 5);
}

}  // namespace
}  // namespace xs::test

// Which BLAS a plug-in's calls reach through libxstream_blas.so.
#include "compat/preload/host.hpp"
#include "support/text.hpp"

namespace xs::test {
namespace {

std::string often(const std::string& name) { return joined(std::vector(1500, name), " ") + " "; }

// Modules are rebound to private entry points as they are loaded.
class PreloadedWithRebinding : public HostOfPlugIns {};

// The program has a __gmon_start__ of its own, so each call site is looked up.
class PreloadedWithoutRebinding : public HostOfPlugIns {
 protected:
  void SetUp() override {
    client_ = "preload_client_profiled";
#ifndef __x86_64__
    GTEST_SKIP() << "a direct call is recognised only on x86-64";
#endif
  }
};

class PreloadedEitherWay : public PreloadedWithoutRebinding, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    if (!GetParam()) PreloadedWithoutRebinding::SetUp();
  }
};
INSTANTIATE_TEST_SUITE_P(, PreloadedEitherWay, testing::Bool(),
                         [](const auto& choice) { return choice.param ? "Rebinding" : "LookingUp"; });

TEST_P(PreloadedEitherWay, SendsEachModuleToItsOwnBlas) {
  expect_as_without_us("open:a open:64 open:b multiply:b multiply:64 multiply:a multiply:64 multiply:b",
                       "blas_b blas_64 blas_a blas_64 blas_b ");
  expect_as_without_us("lazy:a lazy:64 multiply:64 multiply:a", "blas_64 blas_a ");
  expect_as_without_us("open:64 open:indirect multiply:indirect", "blas_indirect ");
}

TEST_P(PreloadedEitherWay, FollowsTheLoadersOrderOfScopes) {
  expect_as_without_us("open:a_over_b multiply:b", "blas_a ");
  expect_as_without_us("open:b open:a_over_b multiply:b multiply:a_over_b", "blas_b blas_a ");
  expect_as_without_us("global:a open:b open:without_blas multiply:b multiply:without_blas", "blas_a blas_a ");
  expect_as_without_us("open:b global:a multiply:a multiply:b", "blas_a blas_b ");
  expect_as_without_us("global:a deep:64 multiply:64 forward_64:64 forward:a", "blas_64 blas_64 blas_a ");
  expect_as_without_us("open:a deep:64 multiply:64 forward_64:64", "blas_64 blas_64 ");
}

TEST_P(PreloadedEitherWay, LetsModulesBeUnloadedAndOthersTakeTheirPlace) {
  expect_as_without_us(
      "open:a multiply:a close:a where:libmock_blas_a.so open:b multiply:b close:b open:64 multiply:64",
      "blas_a none blas_b blas_64 ");
  expect_as_without_us("global:a multiply:a close:a global:64 multiply:64", "blas_a blas_64 ");
}

TEST_P(PreloadedEitherWay, LetsAModuleOutliveTheBlasThatHidItsOwn) {
  expect_as_without_us("lazy:a_over_b lazy:b close:a_over_b multiply:b", "blas_b ");
  // Without us, the call would keep that BLAS loaded.
  EXPECT_EQ(client("lazy:a_over_b lazy:b often:multiply:b alone close:a_over_b open:64 multiply:b", {preload()}).out,
            often("blas_a") + "blas_b ");
}

TEST_P(PreloadedEitherWay, FollowsTailCalls) {
  expect_as_without_us("open:64 forward_64:64", "blas_64 ");
  expect_as_without_us("open:a forward:a close:a open:b forward:b", "blas_a blas_b ");
  expect_as_without_us("open:64 open:a_calling_64 multiply_in_other:a_calling_64 multiply:a_calling_64",
                       "blas_64 blas_a ");
}

TEST_F(PreloadedWithRebinding, KeepsTheWidthOfACallThroughAPointer) {
  for (const std::string opened : {"open:pointers_b open:pointers_64 ", "open:pointers_64 open:pointers_b "}) {
    for (const std::string call : {"tail_factor:", "address_in_code:", "address_in_data:"})
      expect_as_without_us(opened + call + "pointers_64 " + call + "pointers_b", "blas_64 blas_b ");
  }
  expect_as_without_us("open:a open:pointers_64 multiply_in_a:pointers_64", "blas_a ");
  expect_as_without_us("open:a open:64 multiply_inside:64 multiply_inside:a", "blas_64 blas_a ");
  expect_as_without_us("lazy:a lazy:64 lazy:b forward:b forward_64:64 forward:a", "blas_b blas_64 blas_a ");
  expect_as_without_us("open:64 global:a open:b forward_64:64 forward:b forward:a", "blas_64 blas_a blas_a ");
}

TEST_F(PreloadedWithRebinding, LetsOneBusyCallSiteReachBothWidths) {
  expect_as_without_us("open:a often:forward:a alone open:64 often:forward_64:64 alone forward:a",
                       often("blas_a") + often("blas_64") + "blas_a ");
}

TEST_F(PreloadedWithRebinding, RebindsAModuleWithoutStartFilesAlongWithItsBlas) {
  expect_as_without_us("open:64 open:bare unlocked:forward:bare", "blas_symbolic ");
}

TEST_F(PreloadedWithRebinding, OffloadsCallsThroughPointersInEitherWidth) {
  EXPECT_EQ(offloading("open:a open:pointers_64 forward:a address_in_data:pointers_64 multiply_in_a:pointers_64").out,
            "");
}

TEST_F(PreloadedWithRebinding, FindsABlasBehindALinkOfAnotherName) {
  copy_mocks();
  std::filesystem::remove(mocks_ / "libmock_blas_b.so");
  std::filesystem::create_symlink("libmock_blas_a.so", mocks_ / "libmock_blas_b.so");
  expect_as_without_us("open:64 open:a open:b unlocked:forward:b", "blas_a ");
  expect_as_without_us("open:a open:a_over_b unlocked:forward:b", "blas_a ");
  EXPECT_EQ(client("open:a open:pointers_64 open:b_linked forward:b_linked", {preload()}).out, "blas_a ");
}

TEST_F(PreloadedWithRebinding, IsNotMisledByAnotherFileWithTheNameOfABlas) {
  copy_mocks();
  std::filesystem::create_directory(mocks_ / "other");
  std::filesystem::create_symlink("../libmock_blas_64.so", mocks_ / "other/libmock_blas_a.so");
  expect_as_without_us("file:other/libmock_blas_a.so open:a multiply:a forward:a", "blas_a blas_a ");
  EXPECT_EQ(offloading("file:other/libmock_blas_a.so open:a multiply:a forward:a").out, "");
}

TEST_F(PreloadedWithRebinding, RebindsAfterALoadThatHasFailed) {
  copy_mocks();
  std::filesystem::remove(mocks_ / "libmock_blas_b.so");
  expect_as_without_us("open:a broken:b broken:b open:64 forward_64:64 forward:a", "blas_64 blas_a ");
  // The last module has the name of the first one's BLAS.
  std::filesystem::create_directory(mocks_ / "other");
  std::filesystem::copy_file(mocks_ / "libmock_pointers_64.so", mocks_ / "other/libmock_blas_a.so");
  std::filesystem::create_symlink("other/libmock_blas_a.so", mocks_ / "libmock_file_64.so");
  expect_as_without_us("open:blas_a open:a broken:b file:other/libmock_blas_a.so tail_factor:file_64", "blas_64 ");
}

TEST_P(PreloadedEitherWay, GivesAModuleWithoutABlasThatOfALaterOneThatNeedsIt) {
  expect_as_without_us("open:a lazy:without_blas_64 lazy:over_without_blas_64 multiply:without_blas_64", "blas_64 ");
}

TEST_F(PreloadedWithRebinding, WaitsForTheProgramsAllocatorAndLetsAHandlerOfForkLoadAModule) {
  const std::string both = preload() + ' ' + (mocks_ / "libmock_early.so").string();
  EXPECT_EQ(client("open:64 fork open:b forward:b", {both}).out, "blas_b blas_b ");
}

TEST_P(PreloadedEitherWay, DoesNotSuspectAModuleThatBypassesIt) {
  expect_as_without_us("deep_now:64 global:a forward:a forward_64:64", "blas_a blas_64 ");
  expect_as_without_us("deep_now:64 open:pointers_b multiply_by_dlsym:pointers_b", "blas_b ");
}

TEST_F(PreloadedWithRebinding, LeavesANinthBlasToItselfAndReusesEntryPoints) {
  copy_mocks();
  std::string open_all, call_all, take_turns;
  for (int copy = 0; copy < 10; ++copy) {
    const std::string name = std::to_string(copy);
    std::filesystem::copy_file(mocks_ / (copy % 2 == 0 ? "libmock_blas_a.so" : "libmock_blas_64.so"),
                               mocks_ / ("libmock_" + name + ".so"));
    open_all += "open:" + name + ' ';
    call_all += "multiply_inside:" + name + ' ';
    take_turns += joined(std::vector<std::string>{"open:", " multiply_inside:", " evict:", " "}, name);
  }
  expect_as_without_us(open_all + call_all, joined(std::vector<std::string>(5, "blas_a blas_64 "), ""));
  EXPECT_EQ(offloading(open_all + call_all).out, "blas_a blas_64 ");
  EXPECT_EQ(offloading(take_turns).out, "");
}

TEST_F(PreloadedWithRebinding, LetsAConstructorWaitForThreadsThatMakeTheFirstCall) {
  EXPECT_EQ(client("stall_atexit open:a", {preload(), "BUSY_CONSTRUCTOR=1", "WORKER_CALLS_FIRST=1"}).out,
            often("blas_a"));
}

TEST_F(PreloadedWithRebinding, NeedsNoLockFromTheFirstCallOn) {
  expect_as_without_us("open:a open:64 unlocked:multiply:a unlocked:forward_64:64", "blas_a blas_64 ");
  EXPECT_EQ(client("open:a_linked open:b_linked unlocked:forward:b_linked unlocked:forward:a_linked", {}).out,
            "blas_b blas_a ");
}

TEST_F(PreloadedWithRebinding, RefusesToGuessTheWidthBehindAnAddressFromDlsym) {
  expect_as_without_us("open:a open:pointers_64 address_by_dlsym:pointers_64 multiply_by_dlsym:pointers_64",
                       "blas_64 blas_64 ");
  const Outcome outcome = attempt("open:pointers_b open:pointers_64 address_by_dlsym:pointers_64", {preload()});
  EXPECT_NE(outcome.status, 0);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::ContainsRegex("dgemm_ .*32-bit or 64-bit.*pointers_b.so and .*pointers_64.so"));
}

TEST_F(PreloadedWithRebinding, RefusesToGuessWhetherAnAddressIsOlderThanTheGlobalBlas) {
  const Outcome outcome = attempt("open:pointers_64 global:a address_by_dlsym:pointers_64", {preload()});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::HasSubstr("32-bit or 64-bit integers"));
}

TEST_F(PreloadedWithoutRebinding, RefusesToGuessAWidth) {
  for (const std::string commands :
       {"open:pointers_b open:pointers_64 tail_factor:pointers_64", "open:a open:pointers_64 multiply_in_a:pointers_64",
        "open:a often:forward:a alone open:64 forward_64:64"}) {
    const Outcome outcome = attempt(commands, {preload()});
    EXPECT_NE(outcome.status, 0) << commands;
    EXPECT_THAT(outcome.err, testing::HasSubstr("32-bit or 64-bit integers")) << commands;
  }
}

TEST_P(PreloadedEitherWay, KeepsEachBusyModuleWithItsOwnBlas) {
  expect_as_without_us(
      "open:a open:b open:64 often:multiply:a often:multiply:b often:multiply:64 alone unlocked:multiply:a "
      "unlocked:multiply:b unlocked:multiply:64",
      often("blas_a") + often("blas_b") + often("blas_64") + "blas_a blas_b blas_64 ");
  expect_as_without_us("strict open:a often:multiply:a", often("blas_a"));
  expect_as_without_us("open:a open:b protect_own_data:a protect_own_data:b often:multiply:a often:multiply:b alone",
                       often("blas_a") + often("blas_b"));
  expect_as_without_us("open:a_over_b often:multiply:b alone unlocked:multiply:b", often("blas_a") + "blas_a ");
}

TEST_P(PreloadedEitherWay, LetsABusyModuleBeUnloadedHoweverItIsClosed) {
  for (const std::string start : {"open:a ", "bypass_dlclose open:a "}) {
    for (const std::string call : {"often:multiply:a ", "often:forward:a "}) {
      const std::string closed = start + call + "alone evict:a ";
      expect_as_without_us(closed + "where:libmock_a.so where:libmock_blas_a.so", often("blas_a") + "none none ");
      expect_as_without_us(closed + "open:64 multiply:64 forward_64:64", often("blas_a") + "blas_64 blas_64 ");
      expect_as_without_us(closed + "open:b multiply:b forward:b", often("blas_a") + "blas_b blas_b ");
    }
  }
}

TEST_P(PreloadedEitherWay, LetsABusyCallSiteChangeItsBlas) {
  // The second BLAS cannot come to lie at the first one's address.
  expect_as_without_us("open:a open:b often:forward:a alone close:a forward:b", often("blas_a") + "blas_b ");
  // Only the module goes, and a comes to lie where it was.
  expect_as_without_us(
      "open:blas_symbolic open:blas_a open:symbolic often:multiply:symbolic alone close:symbolic open:a multiply:a",
      often("blas_symbolic") + "blas_a ");
  // Only the BLAS goes. This module has none of its own, and loads only beside the preloaded library.
  const std::string commands = "open:a open:b open:without_blas often:multiply:without_blas alone close:a ";
  EXPECT_EQ(client(commands + "multiply:without_blas", {preload()}).out, often("blas_a") + "blas_b ");
}

// Without us, the program's dlsym would keep the BLAS loaded.
TEST_F(PreloadedWithRebinding, NoticesEachUnloadOfAGlobalBlasHoweverItWasLinked) {
  for (const std::string blas : {"blas_a", "blas_bare", "blas_packed"}) {
    const std::string round = "global:" + blas + " often:forward_by_dlsym: alone ", close = "close:" + blas + ' ';
    EXPECT_EQ(
        client(joined(std::vector(3, round), close) + "global:blas_b " + close + "forward_by_dlsym:", {preload()}).out,
        often(blas) + often(blas) + often(blas) + "blas_b ");
  }
}

TEST_F(PreloadedWithRebinding, NeedsNoLockAfterTheMainThreadHasEnded) {
  expect_as_without_us("global:blas_packed end_main often:forward_by_dlsym: alone unlocked:forward_by_dlsym:",
                       often("blas_packed") + "blas_packed ");
}

TEST_F(PreloadedWithRebinding, NeedsNoLockForAGlobalBlasThatHasMovedOften) {
  const std::string round = "global:blas_a often:forward_by_dlsym: alone unlocked:forward_by_dlsym: evict:blas_a";
  EXPECT_EQ(client(joined(std::vector(10, round), " "), {preload()}).out,
            joined(std::vector(10, often("blas_a") + "blas_a "), ""));
}

TEST_F(PreloadedWithoutRebinding, PassesOnBusyCallsWithoutALock) {
  // After each unload of b, the site becomes busy again, and more often than the table has places for it.
  const std::string round = "open:b often:multiply:b alone close:b often:multiply:a alone unlocked:multiply:a";
  expect_as_without_us("open:a " + joined(std::vector(10, round), " "),
                       joined(std::vector(10, often("blas_b") + often("blas_a") + "blas_a "), ""));
  expect_as_without_us(
      "open:64 open:a_calling_64 often:multiply_in_other:a_calling_64 alone unlocked:multiply_in_other:a_calling_64",
      often("blas_64") + "blas_64 ");
}

TEST_F(PreloadedWithoutRebinding, WatchesALibraryOnlyOnce) {
  expect_as_without_us("global:a often:multiply:a alone stall_atexit often:forward:a alone unlocked:forward:a",
                       often("blas_a") + often("blas_a") + "blas_a ");
}

TEST_F(PreloadedWithoutRebinding, CallsAndForksWhileAWatchIsStuck) {
  expect_as_without_us("global:a stall_atexit often:multiply:a often:forward:a fork multiply:a",
                       often("blas_a") + often("blas_a") + "blas_a blas_a ");
}

TEST_F(PreloadedWithoutRebinding, NeedsNoLockInAChildThatWasForkedBeforeTheWatchBegan) {
  const std::string rest = often("blas_a") + "blas_a ";
  expect_as_without_us(
      "open:a stall_atexit often:multiply:a fork resume_atexit often:multiply:a alone unlocked:multiply:a",
      often("blas_a") + rest + rest);
}

TEST_P(PreloadedEitherWay, LetsAModuleBeBusyWhileItIsLoadedOrUnloaded) {
  EXPECT_EQ(client("open:a alone multiply:a", {preload(), "BUSY_CONSTRUCTOR=1"}).out,
            often("blas_a") + "blas_a blas_a ");
  EXPECT_EQ(client("open:a close:a alone open:b multiply:b", {preload(), "BUSY_DESTRUCTOR=1"}).out,
            often("blas_a") + "blas_b " + often("blas_b"));
  // a comes to lie where the first module was.
  EXPECT_EQ(client("open:blas_symbolic open:blas_a open:symbolic close:symbolic alone open:a multiply:a",
                   {preload(), "BUSY_LAST_DESTRUCTOR=1"})
                .out,
            often("blas_symbolic") + "blas_a " + often("blas_a"));
}

TEST_P(PreloadedEitherWay, WorksWhenItIsLinkedAheadOfABlas) {
  const std::string commands = "open:64_linked open:b_linked multiply:b_linked multiply:64_linked";
  EXPECT_EQ(client(commands, {}).out, "blas_b blas_64 ");
  EXPECT_EQ(client(commands, {"LIBXSTREAM_BLAS_MIN=0"}).out, "");
}

TEST_P(PreloadedEitherWay, WorksWhenItComesAfterTheCLibrary) {
  EXPECT_EQ(client("open:over_b_linked multiply:over_b_linked", {}).out, "blas_b ");
}

TEST_P(PreloadedEitherWay, LetsABusyTailCallChangeItsBlasWhenOnlyModulesLinkIt) {
  EXPECT_EQ(client("open:a_linked often:forward:a_linked alone close:a_linked open:b_linked forward:b_linked", {}).out,
            often("blas_a") + "blas_b ");
}

}  // namespace
}  // namespace xs::test

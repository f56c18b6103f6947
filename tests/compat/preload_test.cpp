// libxstream_blas.so in a host of plug-ins, over mocks of BLAS that print their names. See preload/client.c.
#include <dlfcn.h>

#include <sstream>

#include "support/device.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/tools.hpp"

namespace xs::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class PreloadedInAHost : public ToolTest {
 protected:
  [[nodiscard]] Outcome client(const std::string& commands, const std::vector<std::string>& environment) const {
    std::vector<std::string> words = {mocks_ / client_};
    std::istringstream stream(commands);
    for (std::string word; stream >> word;) words.push_back(word);
    Outcome outcome = run(words, environment);
    EXPECT_EQ(outcome.status, 0) << commands << '\n' << outcome.out << outcome.err;
    return outcome;
  }

  // The dynamic loader is the reference.
  void expect_as_without_us(const std::string& commands, const std::string& reached) const {
    EXPECT_EQ(client(commands, {}).out, reached) << commands;
    const Outcome outcome = client(commands, {preload()});
    EXPECT_EQ(outcome.out, reached) << commands;
    EXPECT_EQ(outcome.err, "");
  }

  [[nodiscard]] Outcome offloading(const std::string& commands) const {
    return client(commands, {preload(), "LIBXSTREAM_BLAS_MIN=0"});
  }

  [[nodiscard]] std::string preload() const { return "LD_PRELOAD=" + (lib_ / "libxstream_blas.so.0").string(); }

  // Copies the mocks, with a C++ runtime of their own under runtime/. Returns its path.
  std::string bring_own_runtime(const std::string& file_name) {
    fs::copy(mocks_, home_.path());
    mocks_ = fs::canonical(home_.path());
    Dl_info ours{};
    EXPECT_NE(::dladdr(reinterpret_cast<void*>(&std::get_terminate), &ours), 0);
    fs::create_directory(mocks_ / "runtime");
    fs::copy_file(ours.dli_fname, mocks_ / "runtime" / file_name);
    if (file_name != "libstdc++.so.6") fs::create_symlink(file_name, mocks_ / "runtime/libstdc++.so.6");
    return mocks_ / "runtime" / file_name;
  }

  fs::path lib_ = program_folder().parent_path() / "lib", mocks_ = program_folder().parent_path() / "tests/preload";
  std::string client_ = "preload_client";
};

TEST_F(PreloadedInAHost, SendsEachModuleToItsOwnBlas) {
  expect_as_without_us("open:a open:64 open:b multiply:b multiply:64 multiply:a multiply:64 multiply:b",
                       "blas_b blas_64 blas_a blas_64 blas_b ");
  expect_as_without_us("open:a multiply:a open:64 multiply_inside:64 multiply_inside:a", "blas_a blas_64 blas_a ");
}

TEST_F(PreloadedInAHost, FollowsTheLoadersOrderOfScopes) {
  expect_as_without_us("open:a_over_b multiply:b", "blas_a ");
  expect_as_without_us("open:b open:a_over_b multiply:b multiply:a_over_b", "blas_b blas_a ");
  expect_as_without_us("global:a open:b open:without_blas multiply:b multiply:without_blas", "blas_a blas_a ");
  expect_as_without_us("open:b global:a multiply:a multiply:b", "blas_a blas_b ");
}

TEST_F(PreloadedInAHost, LetsModulesBeUnloadedAndOthersTakeTheirPlace) {
  expect_as_without_us(
      "open:a multiply:a close:a where:libmock_blas_a.so open:b multiply:b close:b open:64 multiply:64",
      "blas_a none blas_b blas_64 ");
  expect_as_without_us("global:a multiply:a close:a global:64 multiply:64", "blas_a blas_64 ");
}

std::string often(const std::string& name) { return joined(std::vector(1500, name), " ") + " "; }

TEST_F(PreloadedInAHost, KeepsEachBusyModuleWithItsOwnBlas) {
  expect_as_without_us(
      "open:a open:b open:64 often:multiply:a often:multiply:b often:multiply:64 alone unlocked:multiply:a "
      "unlocked:multiply:b unlocked:multiply:64",
      often("blas_a") + often("blas_b") + often("blas_64") + "blas_a blas_b blas_64 ");
  expect_as_without_us("strict open:a often:multiply:a", often("blas_a"));
  expect_as_without_us("open:a open:b protect_own_data:a protect_own_data:b often:multiply:a often:multiply:b alone",
                       often("blas_a") + often("blas_b"));
}

TEST_F(PreloadedInAHost, LetsABusyModuleBeUnloadedHoweverItIsClosed) {
  for (const std::string start : {"open:a ", "bypass_dlclose open:a "}) {
    for (const std::string call : {"often:multiply:a ", "often:forward:a "}) {
      const std::string closed = start + call + "alone evict:a ";
      expect_as_without_us(closed + "where:libmock_a.so where:libmock_blas_a.so", often("blas_a") + "none none ");
      expect_as_without_us(closed + "open:64 multiply:64 forward_64:64", often("blas_a") + "blas_64 blas_64 ");
      expect_as_without_us(closed + "open:b multiply:b forward:b", often("blas_a") + "blas_b blas_b ");
    }
  }
}

TEST_F(PreloadedInAHost, LetsABusyCallSiteChangeItsBlas) {
  // The second BLAS cannot come to lie at the first one's address.
  expect_as_without_us("open:a open:b often:forward:a alone close:a forward:b", often("blas_a") + "blas_b ");
  // Only the module goes.
  expect_as_without_us("open:blas_symbolic open:symbolic often:forward:symbolic alone close:symbolic open:b forward:b",
                       often("blas_symbolic") + "blas_b ");
  // Only the BLAS goes. This module has none of its own, and loads only beside the preloaded library.
  const std::string commands = "open:a open:b open:without_blas often:multiply:without_blas alone close:a ";
  EXPECT_EQ(client(commands + "multiply:without_blas", {preload()}).out, often("blas_a") + "blas_b ");
}

TEST_F(PreloadedInAHost, NoticesEachUnloadOfAModuleThatComesBackToItsPlace) {
  const std::string round = "open:a often:forward:a alone close:a ";
  expect_as_without_us(round + round + "open:a open:b often:forward:a alone close:a forward:b",
                       often("blas_a") + often("blas_a") + often("blas_a") + "blas_b ");
}

TEST_F(PreloadedInAHost, NoticesThatAModuleWithoutStartFilesIsUnloaded) {
  expect_as_without_us("open:blas_symbolic open:bare often:forward:bare alone close:bare open:b forward:b",
                       often("blas_symbolic") + "blas_b ");
}

TEST_F(PreloadedInAHost, NoticesThatAModuleWithPackedRelocationsIsUnloaded) {
  expect_as_without_us("open:blas_symbolic open:packed often:forward:packed alone close:packed open:b forward:b",
                       often("blas_symbolic") + "blas_b ");
}

TEST_F(PreloadedInAHost, NeedsNoLockAfterTheMainThreadHasEnded) {
  expect_as_without_us("open:packed end_main often:multiply:packed alone unlocked:multiply:packed",
                       often("blas_symbolic") + "blas_symbolic ");
}

TEST_F(PreloadedInAHost, DoesNotKeepAGuessAt64BitIntegersForALaterModule) {
  expect_as_without_us("open:64 often:forward_64:64 alone open:a forward:a", often("blas_64") + "blas_a ");
}

TEST_F(PreloadedInAHost, PassesOnBusyCallsWithoutALock) {
  // After each unload of b, the site becomes busy again, and more often than the table has places for it.
  for (const std::string call : {"multiply:a ", "forward:a "}) {
    const std::string round = "open:b often:multiply:b alone close:b often:" + call + "alone unlocked:" + call;
    expect_as_without_us("open:a " + joined(std::vector(10, round), " "),
                         joined(std::vector(10, often("blas_b") + often("blas_a") + "blas_a "), ""));
  }
  EXPECT_EQ(client("open:a_linked often:forward:a_linked alone unlocked:forward:a_linked", {}).out,
            often("blas_a") + "blas_a ");
#ifdef __x86_64__
  expect_as_without_us(
      "open:64 open:a_calling_64 often:multiply_in_other:a_calling_64 alone unlocked:multiply_in_other:a_calling_64",
      often("blas_64") + "blas_64 ");
#endif
}

TEST_F(PreloadedInAHost, NeedsNoLockForABlasThatHasMovedOften) {
  const std::string round = "open:a often:forward:a alone unlocked:forward:a evict:a";
  expect_as_without_us(joined(std::vector(10, round), " "), joined(std::vector(10, often("blas_a") + "blas_a "), ""));
}

TEST_F(PreloadedInAHost, NeedsNoLockForAnAddressFromDlsym) {
  expect_as_without_us("global:blas_symbolic often:forward_by_dlsym: alone unlocked:forward_by_dlsym:",
                       often("blas_symbolic") + "blas_symbolic ");
}

TEST_F(PreloadedInAHost, WatchesALibraryOnlyOnce) {
  expect_as_without_us("open:a often:multiply:a alone stall_atexit often:forward:a alone unlocked:forward:a",
                       often("blas_a") + often("blas_a") + "blas_a ");
}

TEST_F(PreloadedInAHost, CallsAndForksWhileAWatchIsStuck) {
  expect_as_without_us("open:a stall_atexit often:multiply:a often:forward:a fork multiply:a",
                       often("blas_a") + often("blas_a") + "blas_a blas_a ");
}

TEST_F(PreloadedInAHost, NeedsNoLockInAChildThatWasForkedBeforeTheWatchBegan) {
  const std::string rest = often("blas_a") + "blas_a ";
  expect_as_without_us(
      "open:a stall_atexit often:multiply:a fork resume_atexit often:multiply:a alone unlocked:multiply:a",
      often("blas_a") + rest + rest);
}

TEST_F(PreloadedInAHost, LetsAModuleBeBusyWhileItIsLoadedOrUnloaded) {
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

TEST_F(PreloadedInAHost, FollowsTailCalls) {
  expect_as_without_us("open:64 forward_64:64", "blas_64 ");
  expect_as_without_us("open:a forward:a close:a open:b forward:b", "blas_a blas_b ");
#ifdef __x86_64__
  expect_as_without_us("open:64 open:a_calling_64 multiply_in_other:a_calling_64 multiply:a_calling_64",
                       "blas_64 blas_a ");
#endif
  // The client checks the products.
  EXPECT_THAT(client("open:64 forward_64:64 open:a forward:a forward_64:64", {preload()}).out, HasSubstr("blas_a"));
}

TEST_F(PreloadedInAHost, WorksWhenItIsLinkedAheadOfABlas) {
  const std::string commands = "open:64_linked open:b_linked multiply:b_linked multiply:64_linked";
  EXPECT_EQ(client(commands, {}).out, "blas_b blas_64 ");
  EXPECT_EQ(client(commands, {"LIBXSTREAM_BLAS_MIN=0"}).out, "");
}

TEST_F(PreloadedInAHost, WorksWhenItComesAfterTheCLibrary) {
  EXPECT_EQ(client("open:over_b_linked multiply:over_b_linked", {}).out, "blas_b ");
}

TEST_F(PreloadedInAHost, LetsABusyTailCallChangeItsBlasWhenOnlyModulesLinkIt) {
  EXPECT_EQ(client("open:a_linked often:forward:a_linked alone close:a_linked open:b_linked forward:b_linked", {}).out,
            often("blas_a") + "blas_b ");
}

TEST_F(PreloadedInAHost, OffloadsWithIntegersOfEitherWidth) {
  EXPECT_EQ(offloading("open:64 open:a multiply:64 multiply:a multiply_inside:64").out, "");
  client_ = "preload_client_64";
  expect_as_without_us("open:64 multiply:64 forward_64:64", "blas_64 blas_64 ");
  EXPECT_EQ(offloading("open:64 multiply:64").out, "");
}

TEST_F(PreloadedInAHost, KnowsTheNamesInPythonsWheels) {
  const std::string commands = "open:a open:wheel multiply:wheel solve:wheel multiply:a solve:a";
  expect_as_without_us(commands, "blas_wheel blas_wheel blas_a blas_a ");
  EXPECT_EQ(offloading(commands).out, "");
}

TEST_F(PreloadedInAHost, CopiesOnlyTheRowsOfAnOffloadedProblemAndOnlyForNumPysWheel) {
  const std::string query = "open:wheel open:a ask_for_large_workspace:wheel ", mock = "blas_wheel ";
  EXPECT_EQ(offloading("strict " + query + "copy_all_rows:wheel").out, mock);
  EXPECT_EQ(offloading(query + "copy_all_rows:wheel copy_long_row:wheel").out, mock + mock);
  EXPECT_EQ(offloading(query + "fork copy_long_row:wheel").out, mock + mock);
  EXPECT_EQ(
      offloading(query + "copy_short_row:wheel copy_column:wheel copy_row_into_its_matrix:wheel copy_long_row:a").out,
      mock + mock + mock + mock + "blas_a ");
  EXPECT_EQ(offloading("open:wheel multiply_order_130:wheel copy_long_row:wheel").out, mock);
  if (device().info().kind == DeviceKind::cpu)
    EXPECT_EQ(client(query + "copy_long_row:wheel", {preload()}).out, mock + mock);
}

TEST_F(PreloadedInAHost, LeavesToLapackWhatItMustAnswerAndSaysWhy) {
  const Outcome outcome = client(
      "open:a solve:a ask_for_workspace:a solve_with_short_workspace:a solve_with_short_columns:a solve_with_nan:a "
      "factor_indefinite:a",
      {preload(), "LIBXSTREAM_BLAS_MIN=0", "LIBXSTREAM_PROFILE=" + file("profile.json")});
  EXPECT_EQ(outcome.out, "blas_a blas_a blas_a blas_a blas_a ");
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("takes over")));
  EXPECT_THAT(read_file(file("profile.json")).value_or(""),
              testing::AllOf(HasSubstr("is invalid"), HasSubstr("not finite"), HasSubstr("not positive definite")));
}

TEST_F(PreloadedInAHost, LeavesToLapackACallThatFailsOnTheDevice) {
  const Outcome outcome = client("open:a solve:a", {preload(), "LIBXSTREAM_BLAS_MIN=0", "LIBXSTREAM_WORKSPACE=100"});
  EXPECT_EQ(outcome.out, "blas_a ");
  EXPECT_THAT(outcome.err, HasSubstr("takes over a call of syevd"));
}

TEST_F(PreloadedInAHost, OffloadsFromTheMeasuredOrderOn) {
  const auto with_crossover = [&](const std::string& order) {
    const std::string path = home_.write("p.json", R"({"format": "libxstream-parameters", "version": 1, "entries": [
        {"device": "*", "family": "offload", "type": "d", "problem": "gemm cores=4096", "variant": "staged",
         "parameters": {"from_order": )" + order + "}}]}");
    return client("open:a multiply_order_130:a", {preload(), "LIBXSTREAM_PARAMS=" + path, "LIBXSTREAM_PROFILE=1"});
  };
  EXPECT_EQ(with_crossover("130").out, "");
  for (const char* order : {"131", "0"}) {
    const Outcome outcome = with_crossover(order);
    EXPECT_EQ(outcome.out, "blas_a ");
    EXPECT_THAT(outcome.err, HasSubstr("too small"));
  }
}

TEST_F(PreloadedInAHost, ReadsAllOfA64BitInteger) {
  EXPECT_EQ(offloading("open:64 multiply_wrongly:64").out, "blas_64 ");
}

TEST_F(PreloadedInAHost, LoadsNothingMoreForSmallCalls) {
  const std::string commands = "open:a multiply:a where:libOpenCL.so.1 where:libxstream.so.0 where:libstdc++.so.6";
  expect_as_without_us(commands, "blas_a none none none ");
}

TEST_F(PreloadedInAHost, TakesTheCallersCppRuntime) {
  const std::string own = bring_own_runtime("libstdc++.so.6");
  EXPECT_EQ(offloading("open:own_runtime multiply:own_runtime where:libstdc++.so.6").out, own + ' ');
}

TEST_F(PreloadedInAHost, PassesOverAnOlderCppRuntime) {
  bring_own_runtime("libstdc++.so.6.0.1");
  EXPECT_THAT(offloading("open:own_runtime multiply:own_runtime where:libstdc++.so.6").out,
              testing::AllOf(testing::StartsWith("/"), testing::Not(HasSubstr(mocks_.string()))));
}

TEST_F(PreloadedInAHost, AndLibaccelTakeTheProgramsCppRuntime) {
  client_ = "preload_client_own_runtime";
  const std::string own = bring_own_runtime("libstdc++.so.6");
  EXPECT_EQ(offloading("open:a multiply:a where:libstdc++.so.6").out, own + ' ');
  EXPECT_EQ(client("strict accel:" + (lib_ / "libaccel.so.0").string() + " where:libstdc++.so.6", {}).out, own + ' ');
}

TEST_F(PreloadedInAHost, LeavesAllToTheHostWithOneWarningIfTheBackendIsMissing) {
  fs::copy_file(lib_ / "libxstream_blas.so.0", file("libxstream_blas.so.0"));
  lib_ = home_.path();
  const Outcome outcome = offloading("open:a strict multiply:a multiply:a");
  EXPECT_EQ(outcome.out, "blas_a blas_a ");
  EXPECT_THAT(outcome.err, testing::MatchesRegex("libxstream: warning: the host's BLAS does all work: "
                                                 "[^\n]*libxstream_blas_backend[^\n]*\n"));
}

TEST_F(PreloadedInAHost, NamesASettingThatItIgnores) {
  const Outcome outcome = client("open:a multiply:a", {preload(), "LIBXSTREAM_BLAS_MIN=large"});
  EXPECT_EQ(outcome.out, "blas_a ");
  EXPECT_THAT(outcome.err, HasSubstr("LIBXSTREAM_BLAS_MIN=large is ignored"));
}

TEST_F(PreloadedInAHost, LeavesAForkedChildToTheHost) {
  EXPECT_EQ(offloading("open:a fork multiply:a").out, "blas_a ");
  EXPECT_EQ(offloading("open:a multiply:a fork multiply:a").out, "blas_a ");
}

TEST_F(PreloadedInAHost, WorksOnTheSmallestStackAndWithTraps) {
  expect_as_without_us("open:a strict multiply:a", "blas_a ");
  EXPECT_EQ(offloading("open:a strict multiply:a multiply:a").out, "");
}

}  // namespace
}  // namespace xs::test
